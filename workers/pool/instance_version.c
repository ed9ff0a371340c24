/* An instance's version: its pin, its next step, and what its status says of them. */
#include "lib/model/names.h"
#include "lib/model/record.h"
#include "lib/model/schedule.h"
#include "lib/model/version.h"
#include "workers/pool/fleet.h"
#include "workers/pool/instance.h"
#include "workers/status.h"

/* A pin that has never run binds nothing, or one wrong image would be the end of the instance. */
static json_object *find_pin(struct pass *pass, json_object *applied, json_object *map)
{
    struct arena *arena = pass->arena;
    json_object *pinned = record_get(arena, pass->record, "version");
    json_object *released = record_get(arena, pass->record, "released");
    const char *requested = json_text(pass->effective, "version"),
               *version = json_text(pinned, "version");

    if (pinned && !text_equal(version, json_text(applied, "version")) &&
        (!released || pass_rollout(pass, json_text(released, "digest")).lacks_image)) {
        struct error keeps_its_image;
        json_object *refreshed = version_step(arena, pinned, version, map, &keeps_its_image);
        if (!pass->installed && !text_equal(requested, json_text(pinned, "requested")))
            pinned = NULL;
        else if (refreshed)
            pinned = refreshed;
    }
    return version_pin(arena, pinned, requested, map, &pass->job->error);
}

bool versions_decide(struct pass *pass)
{
    struct job *job = pass->job;
    struct upgrade *upgrade = &pass->upgrade;
    struct upgrade_facts facts = {
        .effective = pass->effective,
        .applied = record_get(pass->arena, pass->record, "applied"),
        .version_map = fleet_version_map(job),
        .request = request_read(pass->arena, pass->instance, REQUEST_MAINTENANCE),
        .now = time(NULL),
    };

    facts.pin = find_pin(pass, facts.applied, facts.version_map);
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
        (!pass->upgrade.in_flight || (pass->release_held_back && verdict_is(&health, "Ready"))))
        return health;
    if (verdict_is(&health, "Failed") || verdict_is(&health, "Suspended"))
        return health;
    json_object *step = pass->upgrade.next ? pass->upgrade.next : pass->pin;
    return (struct verdict){
        "Upgrading", "Upgrading",
        text_format(pass->arena, "to %s: %s", json_text(step, "version"),
                    verdict_is(&health, "Ready") ? "occ is at work" : health.message)};
}
