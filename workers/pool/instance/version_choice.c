/* Gathering the facts for the pin and the upgrade. */
#include "workers/pool/instance/version_choice.h"

#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/layers.h"
#include "lib/model/instance/pin.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/suspension.h"
#include "lib/model/instance/version_map.h"
#include "workers/status.h"

static struct pin *find_pin(struct instance_run *run, bool map_is_lost)
{
    const struct record *record = &run->record;
    const char *pinned = record->pin.current.version;
    struct upgrade_progress progress = {.released = pinned,
                                        .seen = json_text(run->instance, "status.version"),
                                        .done = &record->done};
    struct pin_facts facts = {
        .pinned = pinned ? &record->pin : NULL,
        .map = run->version_map,
        .requested = json_text(run->effective, "version"),
        .installed = run->installed ? text_or(record->done.version, pinned) : NULL,
        .request_left_over =
            !instance_is_spare(run->instance) && layers_left_over(record->layers, "version"),
        .map_is_lost = map_is_lost,
        .step_has_not_run = upgrade_state(&progress) == UPGRADE_ROLLING,
        .never_released = !record->released.digest,
        .never_had_pods = release_plan_never_had_pods(record, run->installed),
        .lacks_image = instance_run_rollout(run, record->released.digest).lacks_image,
    };

    return pin_decide(run->arena, &facts, &run->job->error);
}

static const struct pin *pin_for_restore(struct instance_run *run)
{
    const struct record *record = &run->record;
    const struct restore *restore = &record->restore;
    const char *requested = layers_left_over(record->layers, "version")
                                ? restore->version
                                : json_text(run->effective, "version");

    if (restore->stage != RESTORE_PINNING || spec_has_own_tag(run->effective))
        return &record->pin;
    struct pin *pin =
        pin_restore(run->arena, &record->pin, restore->version, requested, run->version_map);
    pin->failure = restore->failure;
    if (restore->is_first)
        pin->held = pin->target; /* it has not gone back from anything */
    /* An image that the data has not run on may have failed an earlier restore, and been corrected.
     */
    if (!text_equal(record->done.version, restore->version) &&
        version_map_lists(run->version_map, restore->version))
        pin->current = version_map_entry(run->arena, run->version_map, restore->version);
    return pin;
}

bool version_choice_decide(struct instance_run *run)
{
    struct job *job = run->job;
    struct upgrade *upgrade = &run->upgrade;
    enum restore_stage stage = run->record.restore.stage;
    struct upgrade_facts facts = {
        .effective = run->effective,
        .version_map = run->version_map,
        .done = &run->record.done,
        .step = run->record.step,
        .is_being_restored = stage != RESTORE_NONE,
        .is_suspended = suspension_reason(run->instance),
        .request = request_read(run->arena, run->instance, REQUEST_MAINTENANCE),
        .has_own_version = json_at(run->instance, "spec.version"),
        .map_is_lost = !run->version_map && json_flag(run->record.layers, "versionMap", false),
        .now = time(NULL),
    };

    facts.pin =
        stage == RESTORE_NONE || stage == RESTORE_STARTING || !run->record.pin.current.version
            ? find_pin(run, facts.map_is_lost)
            : pin_for_restore(run);
    if (!facts.pin || !upgrade_decide(run->arena, &facts, upgrade, &job->error))
        return false;
    run->record.pin = upgrade->pin;
    if (upgrade->reconsider_at)
        job_again_after(job, difftime(upgrade->reconsider_at, facts.now));
    status_set_condition(job, run->status, "UpdateAvailable", upgrade->available ? "True" : "False",
                         upgrade->reason, upgrade->message);
    return true;
}
