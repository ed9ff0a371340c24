/* Running the Job that tries the volume as the new user, and reporting what stands in the way. */
#include "workers/pool/instance/owner_check.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/parts/errand.h"
#include "lib/model/instance/pods/owner_change.h"
#include "workers/pool/namespaces.h"
#include "workers/pool/refusal.h"
#include "workers/record_store.h"
#include "workers/status.h"

#define FIRST_POLL 5.0 /* a Job that gets no pod wakes nobody */
#define SLOW_POLL 60.0

static void report(struct instance_run *run, const char *message)
{
    for (const char *const *type = TEXTS("RestartPending", "PodsOutdated"); *type; type++)
        status_set_condition(run->job, run->status, *type, "True", REASON_CANNOT_CHANGE_USER,
                             message);
    job_again_after(run->job, SLOW_POLL);
}

/* What the last look found stands until the next has ended. */
static void report_wait(struct instance_run *run)
{
    json_object *before = object_condition(run->instance, "RestartPending");

    if (condition_has_reason(before, REASON_CANNOT_CHANGE_USER))
        report(run, json_text(before, "message"));
    else
        status_set_condition(run->job, run->status, "RestartPending", "True", REASON_TRYING_VOLUME,
                             "a Job is trying whether its new pods can work on its volume");
    job_again_after(run->job, FIRST_POLL);
}

struct look {
    bool has_passed;
    const char *obstacle; /* with neither, it is under way */
};

/* A policy that refuses the Job must not make a tenant Failed who is being served. */
static bool start_look(struct job *job, const struct owner_change_facts *facts,
                       json_object *earlier, json_object *wanted, struct look *look)
{
    if (!store_delete(job, KIND_JOB, earlier))
        return false;
    if (store_create(job, KIND_JOB, wanted, &earlier))
        return true;
    look->obstacle = owner_change_explain(job->arena, facts, job->error.text);
    return job->error.http_status == HTTP_FORBIDDEN || job->error.http_status == HTTP_INVALID;
}

static bool run_look(struct instance_run *run, const struct owner_change_facts *facts,
                     struct look *look)
{
    struct job *job = run->job;
    json_object *wanted = owner_change_job(run->arena, facts), *present;

    look->has_passed = !wanted;
    if (!wanted)
        return true;
    /* Roles that lack Jobs must hold up no change. The init container then says what is amiss. */
    if (!store_read(job, KIND_JOB, object_address(wanted), LIVE, &present)) {
        look->has_passed = job->error.http_status == HTTP_FORBIDDEN;
        return look->has_passed;
    }
    if (!store_check_owner(job, KIND_JOB, present, object_name(run->instance)))
        return false;
    if (!text_equal(object_annotation(present, ANNOTATION_DIGEST),
                    object_annotation(wanted, ANNOTATION_DIGEST)))
        return start_look(job, facts, present, wanted, look);

    struct errand_finding finding = errand_finding(run->arena, present, facts->pods);
    const char *cause = finding.what == FOUND_NOTHING_YET
                            ? refusal_of_job(job, present, facts->pods).message
                            : finding.cause;
    look->obstacle = cause ? owner_change_explain(run->arena, facts, cause) : NULL;
    look->has_passed = finding.what == FOUND_EMPTY;
    if (!look->has_passed)
        return true;
    owner_change_follow_release(&run->record, facts->values, true);
    return record_store_save(job, &run->record) && store_delete(job, KIND_JOB, present);
}

static enum owner_verdict conclude(struct instance_run *run, const struct owner_change_facts *facts,
                                   const struct look *look)
{
    if (look->has_passed)
        return OWNER_FITS;
    if (look->obstacle && owner_change_falls_back(facts))
        return OWNER_STAYS_ROOT;
    if (look->obstacle)
        report(run, text_format(run->arena,
                                "it keeps its pods, and upgrades, changes and new logins wait, "
                                "because %s",
                                look->obstacle));
    else
        report_wait(run);
    return OWNER_WAITS;
}

bool owner_check_run(struct instance_run *run, enum owner_verdict *verdict_r)
{
    struct owner_change_facts facts = {
        .instance = run->instance,
        .effective = run->effective,
        .values = run->release.content.values,
        .record = &run->record,
        .installed = run->installed,
    };

    if (condition_has_reason(object_condition(run->instance, "PodsOutdated"),
                             REASON_CANNOT_CHANGE_USER))
        status_remove_condition(run->status, "PodsOutdated");
    *verdict_r = OWNER_FITS;
    if (!owner_change_needs_look(&facts))
        return true;
    facts.pods = instance_run_pods(run);
    if (!namespaces_read(run->job, run->instance, CACHE_OR_LIVE, &facts.namespace))
        return false;
    if (run->record.restore.stage == RESTORE_PINNING) {
        *verdict_r = owner_change_falls_back(&facts) ? OWNER_STAYS_ROOT : OWNER_FITS;
        return true;
    }
    struct look look = {.obstacle = owner_change_obstacle(run->arena, &facts)};
    if (!look.obstacle && !run_look(run, &facts, &look))
        return false;
    *verdict_r = conclude(run, &facts, &look);
    return true;
}
