/* From the decisions to the record and status.desired. */
#include "workers/pool/instance/desired.h"

#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/changes.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/occ_steps/occ_steps.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/pods/owner_change.h"
#include "lib/model/instance/reference.h"
#include "lib/model/instance/spec.h"
#include "lib/model/pool/binding.h"
#include "workers/pool/instance/first_install.h"
#include "workers/pool/instance/owner_check.h"
#include "workers/pool/instance/restart_slots.h"
#include "workers/pool/instance/secret_copies.h"
#include "workers/pool/instance/step_guard.h"
#include "workers/pool/namespaces.h"
#include "workers/record_store.h"
#include "workers/status.h"

static json_object *describe_initial_admin(struct instance_run *run)
{
    return json_build(run->arena, "{secret: %s, digest: %s}", object_name(run->initial_admin),
                      instance_run_digest_secrets(run, json_at(run->initial_admin, "dataDigest")));
}

/* A newer image in the configuration is for new servers: a database cannot just restart on it. */
static void pin_images(struct instance_run *run)
{
    struct part_facts facts = instance_run_part_facts(run);
    json_object *configured = json_at(run->job->config, "nextcloud.images");
    json_object *images = json_merge(run->arena, NULL, run->record.images);

    parts_each (part)
        if (part->role == ROLE_SERVER && part_is_wanted(part, &facts) &&
            !json_member(images, part->name))
            json_put(images, part->name, json_member(configured, part->name));
    run->record.images = images;
}

/* The files belong to whoever has installed, so the ids stand from then on. */
static bool pin_assigned_ids(struct instance_run *run)
{
    json_object *namespace;

    if (run->installed)
        return true;
    if (!namespaces_read(run->job, run->instance, CACHE_OR_LIVE, &namespace))
        return false;
    run->record.assigned = pod_owner_assigned(namespace);
    return true;
}

static struct release_plan plan_release(struct instance_run *run, bool stays_root)
{
    json_object *read_at_start =
        json_pick(run->arena, run->secrets.credentials, PURPOSES_READ_AT_START);
    struct release_facts facts = {
        .instance = run->instance,
        .effective = run->effective,
        .profile = run->profile,
        .pool = instance_run_pool(run),
        .deployment = instance_run_deployment(run),
        .record = &run->record,
        .pin = run->upgrade.may_step ? run->upgrade.next : &run->upgrade.pin,
        .logins = read_at_start,
        .credentials =
            json_count(read_at_start) ? instance_run_digest_secrets(run, read_at_start) : NULL,
        .secret_revisions = run->secrets.revisions,
        .installed = run->installed,
        .stays_root = stays_root,
    };

    return release_plan_make(run->arena, &facts);
}

/* Where helm.values names the assigned user, the cluster has given that one to the servers too. */
static bool adopt_assigned_ids(struct instance_run *run)
{
    long named = pod_owner_named_user(json_at(run->effective, "helm.values"));
    json_object *namespace;

    if (run->release.state != RELEASE_DUE || !run->installed || named <= 0 ||
        run->record.assigned.user || run->record.volume_user)
        return true;
    if (!namespaces_read(run->job, run->instance, CACHE_OR_LIVE, &namespace))
        return false;
    if (pod_owner_assigned(namespace).user == named) {
        run->record.assigned = pod_owner_assigned(namespace);
        run->release = plan_release(run, false);
    }
    return true;
}

bool desired_plan(struct instance_run *run)
{
    if (!object_uid(run->record.object))
        run->record.done.admin = json_text(describe_initial_admin(run), "digest");
    if (!pin_assigned_ids(run))
        return false;
    pin_images(run);
    step_guard_review(run);
    run->release = plan_release(run, false);
    return adopt_assigned_ids(run) && record_store_save(run->job, &run->record);
}

static bool settle_user(struct instance_run *run, bool *may_go_on_r)
{
    enum owner_verdict verdict;

    if (!owner_check_run(run, &verdict))
        return false;
    if (verdict == OWNER_STAYS_ROOT)
        run->release = plan_release(run, true);
    *may_go_on_r = verdict != OWNER_WAITS;
    return true;
}

/* It waits for its servers: the image tries its install every 10 s, and only 11 times. */
static bool admit_release(struct instance_run *run)
{
    bool may_go_on;

    run->awaits_empty_check = first_install_must_wait(run);
    if (run->record.restore.stage == RESTORE_PINNING) {
        if (!settle_user(run, &may_go_on))
            return false;
        run->release_is_admitted = true; /* it has no pods, and gets none until the data fits */
    } else if (run->record.restore.is_first && run->record.restore.stage < RESTORE_PINNING) {
        run->release_is_admitted = !run->awaits_empty_check;
    } else if (run->servers_ready && !run->awaits_empty_check && !step_guard_awaits_backup(run)) {
        if (!settle_user(run, &may_go_on) || (may_go_on && !restart_slots_admit(run)))
            return false;
        step_guard_follow_admission(run);
    }
    run->release_held_back = !run->release_is_admitted;
    return true;
}

/* In one write, so that the pin moves exactly when the release does. */
static void note_release(struct instance_run *run)
{
    if (run->release_is_admitted) {
        run->record.release = run->release.content;
        owner_change_follow_release(&run->record, run->release.content.values, run->installed);
    }
    run->record.released = run->release.inputs;
    if (run->upgrade.may_step)
        upgrade_take_step(&run->upgrade);
    run->record.pin = run->upgrade.pin;
    if (run->record.restore.stage == RESTORE_PINNING)
        run->record.restore.stage = RESTORE_COPYING;
}

static void note_occ_wanted(struct instance_run *run)
{
    struct occ_wanted_facts facts = {
        .effective = run->effective,
        .copies = secret_copies_describe(run),
        .images = run->images,
        .initial_admin = describe_initial_admin(run),
        .reconcile = request_read(run->arena, run->instance, REQUEST_RECONCILE),
        .released = &run->record.released,
    };

    occ_steps_update_wanted(run->arena, occ_steps, &facts, &run->record);
}

static void publish(struct instance_run *run)
{
    struct arena *arena = run->arena;
    const struct record *record = &run->record;
    const char *release = run->release_held_back ? run->release.recorded : record->released.digest;
    const char *url = spec_url(arena, run->effective),
               *binding = binding_mark(arena, run->instance);

    json_put(run->status, "desired",
             json_build(arena,
                        "{version: %s, next: %s, turn: %s, release: %s, replicas: %p, url: %s,"
                        " certificate: %p, binding: %s, retained: %p, configuration: %s}",
                        record->pin.current.version,
                        run->upgrade.next ? run->upgrade.next->current.version : NULL,
                        run->awaits_last_look ? run->turn : NULL, release,
                        release ? json_build(arena, "%ld", record->released.replicas) : NULL, url,
                        run->has_certificate ? json_boolean(arena, true) : NULL, binding,
                        instance_is_retained(run->instance) ? json_boolean(arena, true) : NULL,
                        occ_wanted_digest(arena, record, url, binding)));
    json_put(run->status, "adminSecret",
             json_string(arena, occ_wanted_read(arena, record).admin_secret));
}

/* While a change waits, the condition stays as it is: nothing is built from the earlier inputs. */
static void report_outdated_pods(struct instance_run *run)
{
    if (run->release.state == RELEASE_OUTDATED)
        status_set_condition(
            run->job, run->status, "PodsOutdated", "True", REASON_BUILT_BY_OTHER_OPERATOR,
            "this operator would build its pods differently; it takes the new ones with its next "
            "release, or on the annotation " API_GROUP "/" REQUEST_UPDATE_PODS);
    else
        status_set_condition(run->job, run->status, "PodsOutdated", "False", REASON_UP_TO_DATE,
                             "its release is as this operator builds it");
}

bool desired_update(struct instance_run *run)
{
    if (run->release.state == RELEASE_DUE && !admit_release(run))
        return false;
    if (!secret_copies_write(run))
        return false;
    if (!run->release_held_back)
        note_release(run);
    note_occ_wanted(run);
    if (!record_store_save(run->job, &run->record))
        return false;
    run->release_is_new = run->release_is_admitted;
    publish(run);
    if (!run->release_held_back)
        report_outdated_pods(run);
    return true;
}

void desired_report_changes(struct instance_run *run, enum phase phase)
{
    const struct upgrade *upgrade = &run->upgrade;
    const char *version = upgrade->next ? upgrade->next->current.version : upgrade->goal;
    /* To a first release and to a restore's, every input is new. */
    bool is_change = run->installed && !run->record.restore.stage;
    struct changes_facts facts = {
        .before = json_at(run->status, "changes"),
        .changed = run->release.inputs.changed,
        .is_own = run->release.is_own,
        .is_held_back = is_change && run->release_held_back,
        .has_begun = is_change && run->release_is_new,
        .is_at_rest = phase == PHASE_READY || phase == PHASE_SUSPENDED,
        .version = version,
    };

    json_put(run->status, "changes", changes_describe(run->arena, &facts));
}
