/* Taking turns to restart, and halting a change. */
#include "workers/pool/instance/restart_slots.h"

#include "lib/base/random.h"
#include "lib/base/timestamp.h"
#include "lib/config/config.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/changes.h"
#include "lib/model/instance/health_check/finding.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/restart.h"
#include "lib/model/instance/suspension.h"
#include "workers/operation_lock.h"
#include "workers/pool/instance/step_guard.h"
#include "workers/pool/lock.h"
#include "workers/status.h"

static void report_wait(struct instance_run *run, enum reason reason, const char *message)
{
    status_set_condition(run->job, run->status, "RestartPending", "True", reason, message);
}

/* The halt on one of the inputs that have changed, at that very revision; or NULL. */
static bool find_halt(struct instance_run *run, enum freshness freshness, json_object **halt_r)
{
    json_each_member (input, run->release.inputs.changed) {
        if (!store_read(run->job, KIND_LOCK, lock_address(run->job, LOCK_HALT, input.key),
                        freshness, halt_r))
            return false;
        if (text_equal(json_text(*halt_r, "data.revision"), json_text(input.value, "")))
            return true;
    }
    *halt_r = NULL;
    return true;
}

static void report_halt(struct instance_run *run, json_object *halt)
{
    const char *change = json_text(halt, "data.subject");

    instance_run_depend_on(run, "locks", object_address(halt));
    report_wait(run, REASON_CHANGE_HALTED,
                text_format(run->arena,
                            "a change to %s broke another instance; correct it, or let it go on "
                            "with kubectl nextcloud rollout resume '%s'",
                            change, change));
}

static long count_slots(const struct instance_run *run)
{
    return json_integer(run->job->config, "nextcloud.restarts.parallel", 1);
}

/* A free slot wakes the head of the line. The timer is in case all of those keep failing. */
static void report_wait_for_slot(struct instance_run *run)
{
    enum { PATIENCE_SECONDS = 600 };

    job_again_after(run->job, PATIENCE_SECONDS * (1 + random_fraction()));
    report_wait(run, REASON_WAITING_FOR_SLOT,
                "a change will restart it once other instances have had their turn");
}

static bool is_replaced_instead(struct instance_run *run)
{
    return instance_is_spare(run->instance) &&
           json_member(run->release.inputs.changed,
                       changes_name_profile(run->arena, run->instance)) &&
           json_flag(instance_run_pool(run), "spec.lifecycle.recreateOnProfileChange", false);
}

static struct restart_request observe(struct instance_run *run, const struct rollout *rollout)
{
    json_object *slot = json_element(lock_list_held(run->job, LOCK_SLOT), 0);

    run->turn = object_uid(slot);
    return (struct restart_request){
        .is_own = run->release.is_own,
        .operation_in_force = operation_lock_blocks(run->job, &run->record, HOLDER_RELEASE),
        .is_replaced = is_replaced_instead(run),
        .has_slot = slot,
        .has_pod = rollout->pod,
        .command_is_running = instance_run_command(run),
        .is_suspended = suspension_reason(run->instance),
        .changes_logins = changes_include_secret(run->release.inputs.changed),
        .has_paused = run->upgrade.may_step && run->record.step.snapshot,
        .lacks_last_look = run->upgrade.may_step && rollout->complete &&
                           !text_equal(run->turn, run->record.done.prepared.turn),
    };
}

static void report(struct instance_run *run, enum restart_admission admission, json_object *halt)
{
    if (admission == RESTART_HALTED)
        report_halt(run, halt);
    else if (admission == RESTART_WAITS_FOR_SLOT)
        report_wait_for_slot(run);
    else if (admission == RESTART_WAITS_FOR_RESUME)
        report_wait(run, REASON_SUSPENDED_BY_ADMINISTRATOR, "a change waits until it is resumed");
    else if (admission == RESTART_WAITS_FOR_COMMAND)
        report_wait(run, REASON_WAITING_FOR_COMMAND,
                    "a change will restart it once its NextcloudCommand has ended");
    else if (admission == RESTART_WAITS_FOR_OPERATION)
        report_wait(run, REASON_WAITING_FOR_OPERATION,
                    text_format(run->arena, "a change that will restart it %s",
                                operation_describe_wait(run->arena, &run->record.operation)));
}

/* Does what the decision asks for, a slot or a live look at the halts, and then decides again. */
static bool seek_admission(struct instance_run *run, struct restart_request *request,
                           json_object **halt_r)
{
    if (!find_halt(run, FROM_CACHE, halt_r))
        return false;
    request->is_halted = *halt_r;
    if (restart_admit(request) == RESTART_WAITS_FOR_SLOT &&
        !lock_take_slot(run->job, LOCK_SLOT, count_slots(run), &request->has_slot))
        return false;
    if (restart_admit(request) != RESTART_ADMITTED || request->is_own)
        return true;
    /* A slot is freed after its halt is written, and the cache may show only the first. */
    if (!find_halt(run, LIVE, halt_r))
        return false;
    request->is_halted = *halt_r;
    return true;
}

bool restart_slots_admit(struct instance_run *run)
{
    struct rollout rollout = instance_run_rollout(run, run->release.recorded);
    struct verdict health =
        health_of_instance(run->instance, json_at(run->instance, "status.desired"), &rollout);
    struct restart_request request = observe(run, &rollout);
    json_object *halt;

    /* A change is not to be halted for a database that was down before it. */
    run->release.inputs.was_healthy =
        !finding_of(run->instance).reason &&
        restart_was_healthy(&request, &health, run->record.released.was_healthy);
    if (!seek_admission(run, &request, &halt))
        return false;
    enum restart_admission admission = restart_admit(&request);
    run->release_is_admitted = admission == RESTART_ADMITTED;
    run->awaits_last_look = admission == RESTART_WAITS_FOR_LAST_LOOK;
    report(run, admission, halt);
    return true;
}

static bool halt_changes(struct instance_run *run, const struct verdict *health)
{
    struct job *job = run->job;

    json_each_member (input, run->record.released.changed) {
        if (!input.value)
            continue;
        json_object *halt = lock_new(job, LOCK_HALT, input.key);
        json_set(halt, "data.revision", input.value);
        json_set(halt, "data.broke",
                 json_string(run->arena, object_key(run->arena, run->instance)));
        json_set(halt, "data.tenant",
                 json_string(run->arena, object_annotation(run->instance, ANNOTATION_CLAIM)));
        json_set(halt, "data.cause", json_string(run->arena, health->message));
        if (!store_apply(job, KIND_LOCK, halt, ""))
            return false;
        status_announce(job, "Warning", REASON_CHANGE_HALTED,
                        text_format(run->arena, "the change to %s goes no further, because here %s",
                                    input.key, health->message));
    }
    return true;
}

/* The time runs from when the slot was taken, and anew from when the change begins. */
static bool read_clock(struct instance_run *run, json_object *slot, bool has_begun, double *left_r)
{
    struct job *job = run->job;
    time_t now = time(NULL), since = object_created(slot);

    if (has_begun && !timestamp_parse(object_annotation(slot, ANNOTATION_STARTED), &since)) {
        json_object *edited = json_copy(run->arena, slot);
        since = now;
        object_set_annotation(edited, ANNOTATION_STARTED, timestamp_format(run->arena, now));
        if (!store_update(job, KIND_LOCK, &slot, edited))
            return false;
    }
    *left_r = restart_seconds(config_seconds(job->config, "nextcloud.restarts.timeout"),
                              run->record.step.snapshot) -
              difftime(now, since);
    return true;
}

bool restart_slots_settle(struct instance_run *run, const struct verdict *health,
                          const struct rollout *rollout)
{
    struct job *job = run->job;
    json_object *slot = json_element(lock_list_held(job, LOCK_SLOT), 0);
    const struct release_inputs *released = &run->record.released;
    bool is_not_recorded = run->awaits_last_look || run->release_is_admitted;
    struct restart_facts facts = {
        .health = *health,
        .pods_complete = rollout->complete,
        .awaits_registry = rollout->awaits_registry,
        .step_has_failed = run->record.step.failure,
        .is_suspended = suspension_reason(run->instance),
        .was_healthy = released->was_healthy,
        .is_not_recorded = is_not_recorded,
        .has_begun = !is_not_recorded && (run->record.step.snapshot ||
                                          restart_has_begun(run->instance, released->digest)),
    };
    double left;

    if (!slot || run->release_is_new || step_guard_awaits_backup(run))
        return true;
    if (!read_clock(run, slot, facts.has_begun, &left))
        return false;
    facts.is_overdue = left <= 0;
    enum restart_outcome outcome = restart_judge(&facts);
    if (outcome == RESTART_UNDER_WAY) {
        job_again_after(job, left);
        return true;
    }
    return (outcome == RESTART_OVER || halt_changes(run, health)) &&
           lock_free(job, LOCK_SLOT, NULL);
}
