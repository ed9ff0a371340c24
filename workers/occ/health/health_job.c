/*
 * The health job. It changes nothing in Nextcloud, so it takes neither the instance's turn nor the
 * lock in the pod, and no other job ever waits for it. It only publishes what it sees: the instance
 * job makes Ready and CronHealthy of that, and the configure job reports on apps that have changed.
 * The job's memo is the time of its last check.
 */
#include "workers/occ/health/health_job.h"

#include <sys/param.h>

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "lib/config/config.h"
#include "lib/model/instance/health_check/check_plan.h"
#include "lib/model/instance/health_check/finding.h"
#include "lib/model/instance/health_check/readings.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "workers/occ/exec/occ_exec.h"
#include "workers/record_store.h"
#include "workers/status.h"

enum { RETRY_SECONDS = 30, INVENTORY_SECONDS = 60, LONG_AGO = 1 };

struct health_run {
    struct job *job;
    struct arena *arena;
    time_t now;
    json_object *status; /* the draft */
    struct record record;
    struct check_plan plan;
    struct occ_exec exec;
    struct probe probe;
    struct finding finding;
};

static long period(const struct job *job, const char *key)
{
    return MAX((long)config_seconds(job->config, key), 1);
}

static bool observe(struct health_run *run, enum freshness freshness)
{
    struct job *job = run->job;

    run->plan = (struct check_plan){.forgets = true};
    if (json_integer(job->object, "status.desired.replicas", 0) == 0 ||
        object_is_terminating(job->object))
        return true;
    if (!record_store_read(job, job->object, freshness, &run->record))
        return false;
    run->plan = check_plan_decide(&(struct check_facts){
        .instance = job->object,
        .pods = store_linked(job, KIND_POD, LINK_INSTANCE, object_key(run->arena, job->object)),
        .record = &run->record,
        .now = run->now,
        .checked_at = job->memo,
        .health_period = period(job, "timers.health"),
        .maintenance_period = period(job, "timers.maintenance"),
    });
    return true;
}

/* The JSON that a call has printed, or NULL with the job's error. */
static json_object *ask(struct health_run *run, struct occ_call call)
{
    const struct exec_result *streams = &run->exec.streams;

    if (!occ_exec_run(&run->exec, &call))
        return NULL;
    const char *output = buffer_text(streams->output);
    json_object *answer = streams->exit_code == 0 ? occ_output_json(run->arena, output) : NULL;
    error_set(&run->job->error, NO_REASON, "PHP exited %d and said: %s", streams->exit_code,
              occ_output_gist(run->arena, output, buffer_text(streams->errors)));
    return answer;
}

/* False if the exec was lost, which says nothing about Nextcloud. */
static bool look(struct health_run *run)
{
    const struct exec_result *streams = &run->exec.streams;
    struct occ_call call = {.program = PROGRAM_HEALTH, .seconds = FINDING_SECONDS};

    if (!occ_exec_run(&run->exec, &call) && !run->exec.timed_out)
        return false;
    const char *output = buffer_text(streams->output);
    run->probe = (struct probe){
        .answer = occ_output_json(run->arena, output),
        .timed_out = run->exec.timed_out,
        .gist = occ_output_gist(run->arena, output, buffer_text(streams->errors)),
        .has_served = run->plan.has_served,
        .before = finding_of(run->job->object),
    };
    run->finding = json_at(run->probe.answer, "busy") ? finding_of(run->job->object)
                                                      : finding_judge(run->arena, &run->probe);
    return true;
}

static bool has_bad_news(const struct health_run *run)
{
    return run->finding.reason && !finding_is_same(run->finding, finding_of(run->job->object));
}

/* Neither a lost exec nor bad news counts the first time. */
static bool look_until_sure(struct health_run *run)
{
    for (int lost = 0, bad = 0; lost < 2; occ_exec_close(&run->exec)) {
        if (!look(run))
            lost++;
        else if (!has_bad_news(run) || ++bad == 2)
            return true;
    }
    return false;
}

/* The cache may not have shown yet that an operation of ours is the cause. */
static bool confirm(struct health_run *run)
{
    const char *pod = object_uid(run->plan.pod);

    if (!store_reload(run->job) || !observe(run, LIVE))
        return false;
    run->status = status_draft(run->job);
    if (!text_equal(object_uid(run->plan.pod), pod) ||
        run->plan.has_served != run->probe.has_served ||
        (run->finding.reason == REASON_MAINTENANCE_MODE && run->record.done.owns_maintenance_mode))
        run->finding = finding_of(run->job->object);
    return true;
}

static void note(struct health_run *run, const char *path, const char *text)
{
    json_set(run->status, path, json_string(run->arena, text));
}

static void note_finding(struct health_run *run, struct finding finding)
{
    note(run, "health.reason", reason_name(finding.reason));
    note(run, "health.message", finding.message);
}

static void count_usage(struct health_run *run)
{
    json_object *counted =
        ask(run, (struct occ_call){.program = PROGRAM_USAGE, .seconds = INVENTORY_SECONDS});
    json_object *usage = readings_usage(run->arena, counted, run->probe.answer, time(NULL));

    if (usage)
        json_put(run->status, "usage", usage);
    else
        log_warning("cannot count the usage, and keeps the last figures: %s", run->job->error.text);
    note(run, "health.request", check_plan_request(run->arena, run->job->object));
}

static void list_apps(struct health_run *run)
{
    json_object *listed =
        ask(run, (struct occ_call){TEXTS("app:list", "--output=json"), PROGRAM_OCC_KEEPING_LIMITS,
                                   .seconds = INVENTORY_SECONDS});
    const char *now = timestamp_format(run->arena, time(NULL));

    if (!apps_list_is_sound(listed)) {
        log_warning("the apps check failed, and changes nothing: %s", run->job->error.text);
    } else if (readings_show_other_apps(run->job->object, &run->record, listed)) {
        note(run, "health.appsChangedAt", now);
    } else {
        note(run, "health.appsChangedAt", NULL);
        note(run, "apps.lastCheckedAt", now);
    }
}

/* health.php reads `cron` only from a Nextcloud that is in service. */
static void take_readings(struct health_run *run)
{
    json_object *cron = json_at(run->probe.answer, "cron");

    if (!cron || !run->plan.pod)
        return;
    note(run, "health.cronStalledAt",
         readings_cron_stalled_at(run->arena, run->job->object, run->plan.pod, cron, run->now));
    if (run->plan.counts_usage)
        count_usage(run);
    if (run->plan.lists_apps)
        list_apps(run);
}

static bool check(struct health_run *run)
{
    struct job *job = run->job;

    run->exec = (struct occ_exec){job, object_address(run->plan.pod), OCC_TENANT_ANY, "health",
                                  .takes_no_lock = true};
    bool has_looked = look_until_sure(run);
    if (!has_looked)
        log_warning("the health check did not run, and changes nothing: %s", job->error.text);
    if (!has_looked || json_at(run->probe.answer, "busy")) {
        job_again_after(job, RETRY_SECONDS);
        return true;
    }
    if (has_bad_news(run) && !confirm(run))
        return false;
    if (!finding_is_same(run->finding, finding_of(job->object)))
        note_finding(run, run->finding);
    take_readings(run);
    return true;
}

static bool publish(struct health_run *run)
{
    if (json_count(json_at(run->status, "health")) == 0)
        json_put(run->status, "health", NULL);
    /* The configure job has removed the rest of status.apps. */
    if (!json_at(run->job->object, "status.apps.desired"))
        json_put(run->status, "apps", NULL);
    return status_publish(run->job, run->status);
}

bool health_job(struct job *job)
{
    struct health_run run = {job, job->arena, time(NULL), status_draft(job)};

    if (!observe(&run, FROM_CACHE)) {
        job_again_after(job, RETRY_SECONDS); /* the instance job reports a damaged record */
        return false;
    }
    time_t next = run.plan.next;
    if (run.plan.forgets) {
        note_finding(&run, (struct finding){0});
        job->memo = LONG_AGO; /* so a check is due as soon as one can be made */
    }
    bool checked = !run.plan.is_due || check(&run);
    occ_exec_close(&run.exec);
    if (!checked || !publish(&run))
        return false;
    /* A check that has asked to be tried again is still due. */
    if (!job->memo || (run.plan.is_due && job->again_after == 0))
        job->memo = run.now;
    /* One that hangs rests for at least as long as it has held its worker. */
    if (next)
        job_again_after(job, (double)MAX(next - time(NULL), time(NULL) - run.now));
    return true;
}
