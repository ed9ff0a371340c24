/* The configure job: it observes, has the runner follow the plan, and publishes the result. */
#include "workers/occ/configure/configure_job.h"

#include <sys/param.h>

#include "lib/config/config.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/command.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/configure_plan.h"
#include "lib/model/instance/occ_steps/configure_work.h"
#include "lib/model/pool/binding.h"
#include "workers/occ/configure/occ_runner.h"
#include "workers/operation_lock.h"
#include "workers/status.h"

/* What Nextcloud refuses is often cured inside the pod, where no watch sees it. */
#define RECHECK_SECONDS 15.0

struct configure_run {
    struct job *job;
    struct rollout rollout;
    struct record record;
    json_object *finished_commands;
    struct configure_plan plan;
    struct occ_subject subject;
};

static const char *desired(const struct job *job, const char *what)
{
    return json_text(json_at(job->object, "status.desired"), what);
}

static struct configure_plan decide(const struct configure_run *run, bool pod_checked)
{
    struct job *job = run->job;
    time_t now = time(NULL);
    struct configure_plan plan = configure_plan_decide(&(struct configure_facts){
        .instance = job->object,
        .wanted = occ_wanted_read(job->arena, &run->record),
        .done = run->record.done,
        .step = run->record.step,
        .restore = run->record.restore,
        .finished_commands = run->finished_commands,
        .pod_checked = pod_checked,
        .now = now,
        .started = json_integer(job->config, "startedAt", 0),
        .interval = MAX((long)config_seconds(job->config, "timers.maintenance"), 1),
    });

    if (plan.next)
        job_again_after(job, difftime(plan.next, now));
    return plan;
}

static json_object *list_finished_commands(struct job *job)
{
    json_object *uids = json_build(job->arena, "[]");

    json_each (command,
               store_linked(job, KIND_COMMAND, LINK_INSTANCE, object_key(job->arena, job->object)))
        if (command_is_finished(command))
            json_append(uids, json_at(command, "metadata.uid"));
    return uids;
}

static bool record_is_published(const struct configure_run *run)
{
    struct job *job = run->job;

    return run->record.object &&
           text_equal(occ_wanted_digest(job->arena, &run->record, desired(job, "url"),
                                        desired(job, "binding")),
                      desired(job, "configuration"));
}

/*
 * Leaves the plan empty while the pods are not up, the instance job has yet to decide, or an
 * operation is in progress.
 */
static bool observe(struct configure_run *run, enum freshness freshness)
{
    struct job *job = run->job;
    struct arena *arena = job->arena;
    const char *mark = binding_mark(arena, job->object);
    bool awaits_binding = mark && !text_equal(mark, desired(job, "binding"));

    run->plan = (struct configure_plan){0};
    run->rollout =
        rollout_observe(arena, job->object, desired(job, "release"),
                        store_cached(job, KIND_DEPLOYMENT, object_address(job->object)),
                        store_linked(job, KIND_POD, LINK_INSTANCE, object_key(arena, job->object)));
    if (!desired(job, "configuration") || awaits_binding || !run->rollout.complete ||
        !run->rollout.pod)
        return true;
    if (!record_store_read(job, job->object, freshness, &run->record)) {
        if (job->error.reason)
            job_again_after(job, RECHECK_SECONDS); /* the instance job reports it */
        return false;
    }
    if (operation_lock_blocks(job, &run->record, NULL))
        return true;
    run->finished_commands = desired(job, "next") ? list_finished_commands(job) : NULL;
    if (record_is_published(run))
        run->plan = decide(run, run->rollout.pod_checked);
    else if (freshness == FROM_CACHE)
        run->plan.configure = true; /* a live look will tell */
    else
        return job_lost_race(job); /* the record is written first; its digest is on its way */
    return true;
}

static struct occ_subject subject_of(struct configure_run *run)
{
    struct job *job = run->job;
    const char *binding = desired(job, "binding");
    bool is_spare = !binding && text_equal(object_label(job->object, LABEL_ASSIGNED), ASSIGNED_NO);
    const char *tenant = text_or(binding, is_spare ? OCC_TENANT_NONE : OCC_TENANT_ANY);
    json_object *status = status_draft(job);

    /* All that is left of it then is the health job's lastCheckedAt, which that job removes. */
    if (!json_at(status, "apps.desired"))
        json_put(status, "apps", NULL);
    return (struct occ_subject){
        .exec = {job, object_address(run->rollout.pod), tenant, "configure"},
        .is_spare = is_spare,
        .record = &run->record,
        .finished_commands = run->finished_commands,
        .status = status,
    };
}

/* Publishes how a dialog has ended. */
static bool publish(struct configure_run *run, bool succeeded)
{
    struct job *job = run->job;
    json_object *status = run->subject.status;
    json_object *newly_missing = apps_without(job->arena, json_at(status, "apps.missing"),
                                              json_at(job->object, "status.apps.missing"));
    json_object *newly_enabled = apps_without(job->arena, json_at(status, "apps.installed"),
                                              json_at(job->object, "status.apps.installed"));

    if (succeeded) {
        json_set(status, "achieved.pod", json_at(run->rollout.pod, "metadata.uid"));
        status_set_condition(job, status, "Configured", "True", REASON_CONFIRMED,
                             "occ has confirmed the configuration");
    } else {
        status_set_trouble(job, status, "Configured", REASON_OCC_FAILED);
        job_again_after(job, RECHECK_SECONDS);
    }
    if (!status_publish(job, status))
        return false;
    if (json_count(newly_enabled) > 0)
        status_announce(job, "Normal", REASON_APPS_ENABLED,
                        text_format(job->arena, "these apps are now enabled: %s",
                                    json_join(job->arena, newly_enabled, ", ")));
    if (json_count(newly_missing) > 0)
        status_announce(job, "Warning", REASON_APPS_MISSING,
                        text_format(job->arena, "these apps are missing: %s",
                                    json_join(job->arena, newly_missing, ", ")));
    return true;
}

static bool act(struct configure_run *run, occ_procedure *procedure)
{
    bool succeeded = occ_runner_run(&run->subject, procedure, &run->plan);

    return !run->job->stale && publish(run, succeeded) && succeeded;
}

bool configure_job(struct job *job)
{
    struct configure_run run = {job};

    if (!observe(&run, FROM_CACHE) ||
        (configure_plan_has_work(&run.plan) && !(store_reload(job) && observe(&run, LIVE))))
        return false;
    if (!configure_plan_has_work(&run.plan))
        return true;

    /* Publishing may bring back a request that this run has not answered. */
    json_object *as_planned = json_copy(job->arena, job->object);

    run.subject = subject_of(&run);
    /* Maintenance may take hours, so the rest is published first: a tenant may be waiting. */
    bool acted = act(&run, configure_work_follow_plan) &&
                 (!run.plan.maintain || act(&run, configure_work_maintain));
    occ_exec_close(&run.subject.exec);
    if (!acted)
        return false;
    run.record.done.requests = configure_plan_requests(job->arena, as_planned, &run.record.done);
    if (!record_store_save_done(job, &run.record))
        return false;

    /* The run took time, and may have found what is to be tried again. */
    job->again_after = 0;
    struct configure_plan ahead = decide(&run, true);
    if (ahead.catch_up || ahead.connect_office || ahead.repair_apps || ahead.prepare_upgrade ||
        ahead.finish_upgrade || ahead.maintain)
        job_again_after(job, 0);
    return true;
}
