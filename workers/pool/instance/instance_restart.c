/*
 * Restarts that an instance did not ask for, as after an edited profile or a rotated Secret. Each
 * takes one of a few slots. If it breaks its instance, the inputs that had changed are halted at
 * that revision, and no other instance takes them.
 */
#include "lib/base/timestamp.h"
#include "lib/config/config.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/restart.h"
#include "workers/pool/instance/instance.h"
#include "workers/pool/lock.h"
#include "workers/status.h"

static bool check_halts(struct pass *pass, json_object *changed, enum freshness freshness,
                        bool *halted_r)
{
    *halted_r = false;
    json_each_member (input, changed) {
        struct address address = lock_address(pass->job, LOCK_HALT, input.key);
        json_object *halt;
        if (!store_read(pass->job, KIND_LOCK, address, freshness, &halt))
            return false;
        if (!text_equal(json_text(halt, "data.revision"), json_text(input.value, "")))
            continue;
        *halted_r = true;
        pass_depend_on(pass, "locks", address);
        status_set_condition(pass->job, pass->status, "RestartPending", "True",
                             REASON_CHANGE_HALTED,
                             text_format(pass->arena,
                                         "a change to %s broke another instance; correct it, or "
                                         "delete the ConfigMap %s/%s to let it go on",
                                         input.key, address.namespace, address.name));
    }
    return true;
}

static bool take_slot(struct pass *pass, bool *held_r)
{
    long slots = json_integer(pass->job->config, "nextcloud.restarts.parallel", 1);

    *held_r = false;
    for (long slot = 0; slot < slots && !*held_r; slot++)
        if (!lock_take(pass->job, LOCK_SLOT, text_format(pass->arena, "%ld", slot), FROM_CACHE,
                       held_r))
            return false;
    if (*held_r)
        return true;
    for (long slot = 0; slot < slots; slot++)
        pass_depend_on(pass, "locks",
                       lock_address(pass->job, LOCK_SLOT, text_format(pass->arena, "%ld", slot)));
    status_set_condition(pass->job, pass->status, "RestartPending", "True", REASON_WAITING_FOR_SLOT,
                         "a change will restart it once other instances have had their turn");
    return true;
}

/* Such a spare must stay ready until its successor is, or the pool would run dry. */
static bool is_replaced_instead(struct pass *pass, json_object *changed)
{
    struct address pool = {.name = object_label(pass->instance, LABEL_POOL)};

    return instance_is_spare(pass->instance) && json_member(changed, pass_profile_input(pass)) &&
           json_flag(store_cached(pass->job, KIND_POOL, pool),
                     "spec.lifecycle.recreateOnProfileChange", false);
}

/* Helm would wait for the command to end, and hold a slot all that time. */
static bool waits_for_command(struct pass *pass)
{
    json_object *commands = store_linked(pass->job, KIND_COMMAND, LINK_INSTANCE,
                                         object_key(pass->arena, pass->instance));
    bool busy = json_find(commands, "status.phase", "Running");

    if (busy)
        status_set_condition(pass->job, pass->status, "RestartPending", "True",
                             REASON_WAITING_FOR_COMMAND,
                             "a change will restart it once its NextcloudCommand has ended");
    return busy;
}

/* A step may have waited long for its slot, and an admin may have begun to work meanwhile. */
static bool awaits_last_look(struct pass *pass)
{
    json_object *applied = record_get(pass->arena, pass->record, "applied");

    pass->turn = object_uid(json_element(lock_list_held(pass->job, LOCK_SLOT), 0));
    pass->awaits_last_look = !text_equal(pass->turn, json_text(applied, "prepared.turn"));
    return pass->awaits_last_look;
}

bool restart_admit(struct pass *pass, json_object *before, json_object *after, bool *admitted_r)
{
    json_object *changed = json_at(after, "changed");
    bool halted, has_slot = json_count(lock_list_held(pass->job, LOCK_SLOT)) > 0;

    *admitted_r = !text_equal(json_text(before, "own"), json_text(after, "own"));
    if (*admitted_r || is_replaced_instead(pass, changed))
        return true;
    if (!check_halts(pass, changed, FROM_CACHE, &halted))
        return false;
    if (halted)
        return true;

    /* One that serves nobody has nothing to lose, and the change may be its cure. */
    struct rollout rollout = pass_rollout(pass, json_text(before, "digest"));
    struct verdict health =
        instance_verdict(pass->instance, json_at(pass->instance, "status.desired"), &rollout);
    bool restarting = has_slot && !restart_can_testify(&health);
    json_put(after, "wasHealthy",
             json_boolean(pass->arena, restarting ? json_flag(before, "wasHealthy", false)
                                                  : restart_can_testify(&health)));
    if (!has_slot && rollout.pod) {
        if (waits_for_command(pass))
            return true;
        if (!take_slot(pass, &has_slot))
            return false;
        if (!has_slot)
            return true;
    }
    if (pass->upgrade.prepared && rollout.pod && rollout.complete && awaits_last_look(pass))
        return true;
    /* A slot is freed after its halt is written, and the cache may show only the first. */
    if (!check_halts(pass, changed, LIVE, &halted))
        return false;
    *admitted_r = !halted;
    return true;
}

static bool halt_changes(struct pass *pass, const struct verdict *health)
{
    struct job *job = pass->job;

    json_each_member (input,
                      json_at(record_get(pass->arena, pass->record, "released"), "changed")) {
        if (!input.value)
            continue;
        json_object *halt = lock_new(job, LOCK_HALT, input.key);
        json_set(halt, "data.revision", input.value);
        json_set(halt, "data.broke",
                 json_string(pass->arena, object_key(pass->arena, pass->instance)));
        if (!store_apply(job, KIND_LOCK, halt, ""))
            return false;
        status_announce(job, "Warning", REASON_CHANGE_HALTED,
                        text_format(pass->arena,
                                    "the change to %s goes no further, because here %s", input.key,
                                    health->message));
    }
    return true;
}

/* The time runs from when the slot was taken, and anew from when Helm begins. */
static bool read_clock(struct pass *pass, json_object *slot, bool has_begun, double *left_r)
{
    struct job *job = pass->job;
    time_t now = time(NULL), since = object_created(slot);

    if (has_begun && !timestamp_parse(object_annotation(slot, ANNOTATION_STARTED), &since)) {
        json_object *edited = json_copy(pass->arena, slot);
        since = now;
        object_set_annotation(edited, ANNOTATION_STARTED, timestamp_format(pass->arena, now));
        if (!store_update(job, KIND_LOCK, &slot, edited))
            return false;
    }
    *left_r = config_seconds(job->config, "nextcloud.restarts.timeout") - difftime(now, since);
    return true;
}

bool restart_settle(struct pass *pass, const struct verdict *health, const struct rollout *rollout)
{
    struct job *job = pass->job;
    json_object *slot = json_element(lock_list_held(job, LOCK_SLOT), 0);
    json_object *released = record_get(pass->arena, pass->record, "released");
    struct restart_facts facts = {
        .health = *health,
        .pods_complete = rollout->complete,
        .was_healthy = json_flag(released, "wasHealthy", false),
        .awaits_last_look = pass->awaits_last_look,
        .has_begun = !pass->awaits_last_look &&
                     restart_has_begun(pass->instance, json_text(released, "digest")),
    };
    double left;

    if (!slot || pass->release_is_new)
        return true;
    if (!read_clock(pass, slot, facts.has_begun, &left))
        return false;
    facts.is_overdue = left <= 0;
    enum restart_outcome outcome = restart_judge(&facts);
    if (outcome == RESTART_UNDER_WAY) {
        job_again_after(job, left);
        return true;
    }
    return (outcome == RESTART_OVER || halt_changes(pass, health)) &&
           lock_free(job, LOCK_SLOT, NULL);
}
