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

static void report_obstacle(struct instance_run *run, const char *obstacle)
{
    report(run, text_format(run->arena, "it keeps its pods, because %s", obstacle));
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

/* A policy that refuses the Job must not make a tenant Failed who is being served. */
static bool start_look(struct instance_run *run, const struct owner_change_facts *facts,
                       json_object *earlier, json_object *wanted)
{
    struct job *job = run->job;

    if (!store_delete(job, KIND_JOB, earlier))
        return false;
    if (store_create(job, KIND_JOB, wanted, &earlier))
        report_wait(run);
    else if (job->error.http_status == HTTP_FORBIDDEN || job->error.http_status == HTTP_INVALID)
        report_obstacle(run, owner_change_explain(run->arena, facts, job->error.text));
    else
        return false;
    return true;
}

static bool run_look(struct instance_run *run, const struct owner_change_facts *facts,
                     json_object *wanted, bool *has_passed_r)
{
    struct job *job = run->job;
    json_object *look;

    /* Roles that lack Jobs must hold up no change. The init container then says what is amiss. */
    if (!store_read(job, KIND_JOB, object_address(wanted), LIVE, &look))
        return (*has_passed_r = job->error.http_status == HTTP_FORBIDDEN);
    if (!store_check_owner(job, KIND_JOB, look, object_name(run->instance)))
        return false;
    if (!text_equal(object_annotation(look, ANNOTATION_DIGEST),
                    object_annotation(wanted, ANNOTATION_DIGEST)))
        return start_look(run, facts, look, wanted);

    struct errand_finding finding = errand_finding(run->arena, look, facts->pods);
    const char *cause =
        finding.what == FOUND_NOTHING_YET ? refusal_of_job(job, look, facts->pods) : finding.cause;
    *has_passed_r = finding.what == FOUND_EMPTY;
    if (*has_passed_r) {
        owner_change_follow_release(&run->record, facts->values, true);
        return record_store_save(job, &run->record) && store_delete(job, KIND_JOB, look);
    }
    if (cause)
        report_obstacle(run, owner_change_explain(run->arena, facts, cause));
    else
        report_wait(run);
    return true;
}

bool owner_check_run(struct instance_run *run, bool *has_passed_r)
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
    *has_passed_r = !owner_change_needs_look(&facts);
    if (*has_passed_r)
        return true;
    facts.pods = instance_run_pods(run);
    if (!namespaces_read(run->job, run->instance, CACHE_OR_LIVE, &facts.namespace))
        return false;
    const char *obstacle = owner_change_obstacle(run->arena, &facts);
    if (obstacle) {
        report_obstacle(run, obstacle);
        return true;
    }
    json_object *look = owner_change_job(run->arena, &facts);
    *has_passed_r = !look;
    return !look || run_look(run, &facts, look, has_passed_r);
}
