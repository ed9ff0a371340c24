/* An instance's version: its pin, its next step, and what its status says of them. */
#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/layers.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/version.h"
#include "workers/pool/instance/instance.h"
#include "workers/status.h"

static json_object *find_pin(struct pass *pass, const struct upgrade_facts *upgrade)
{
    struct arena *arena = pass->arena;
    json_object *released = record_get(arena, pass->record, "released");
    struct pin_facts facts = {
        .pinned = record_get(arena, pass->record, "version"),
        .map = upgrade->version_map,
        .requested = json_text(pass->effective, "version"),
        .request_left_over = !instance_is_spare(pass->instance) &&
                             layers_left_over(record_get(arena, pass->draft, "layers"), "version"),
        .map_is_lost = upgrade->map_is_lost,
        .step_has_run = json_at(upgrade->applied, "unconverged") ||
                        json_at(upgrade->applied, "prepared.attempts") ||
                        !text_equal(json_text(pass->instance, "status.version"),
                                    json_text(upgrade->applied, "version")),
        .never_released = !released,
        .never_had_pods = pass_never_had_pods(pass),
        .lacks_image = pass_rollout(pass, json_text(released, "digest")).lacks_image,
    };

    if (pass->installed)
        facts.installed =
            text_or(json_text(upgrade->applied, "version"), json_text(facts.pinned, "version"));
    return version_decide(arena, &facts, &pass->job->error);
}

bool versions_decide(struct pass *pass)
{
    struct job *job = pass->job;
    struct upgrade *upgrade = &pass->upgrade;
    struct upgrade_facts facts = {
        .effective = pass->effective,
        .applied = record_get(pass->arena, pass->record, "applied"),
        .version_map = pass->version_map,
        .request = request_read(pass->arena, pass->instance, REQUEST_MAINTENANCE),
        .now = time(NULL),
    };

    facts.map_is_lost =
        !facts.version_map &&
        json_flag(record_get(pass->arena, pass->draft, "layers"), "versionMap", false);
    facts.pin = find_pin(pass, &facts);
    if (!facts.pin || !upgrade_decide(pass->arena, &facts, upgrade, &job->error))
        return false;
    pass->pin = upgrade->pin;
    /* A step that its own spec asks for needs no slot to restart in. */
    if (upgrade->next && json_at(pass->pin, "target") && json_at(pass->instance, "spec.version"))
        json_put(upgrade->next, "ownStep", json_at(upgrade->next, "version"));
    if (upgrade->reconsider_at)
        job_again_after(job, difftime(upgrade->reconsider_at, facts.now));
    status_set_condition(job, pass->status, "UpdateAvailable",
                         upgrade->available ? "True" : "False", upgrade->reason, upgrade->message);
    return true;
}

struct verdict versions_overrule(struct pass *pass, struct verdict health)
{
    bool stepping = pass->pin == pass->upgrade.next;

    if (!stepping &&
        (!pass->upgrade.in_flight || (pass->release_held_back && health.phase == PHASE_READY)))
        return health;
    if (health.phase == PHASE_FAILED || health.phase == PHASE_SUSPENDED)
        return health;
    json_object *step = pass->upgrade.next ? pass->upgrade.next : pass->pin;
    return (struct verdict){
        PHASE_UPGRADING, REASON_UPGRADING,
        text_format(pass->arena, "to %s: %s", json_text(step, "version"),
                    health.phase == PHASE_READY ? "occ is at work" : health.message)};
}
