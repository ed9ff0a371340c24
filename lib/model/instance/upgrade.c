/* Deciding on upgrades. */
#include "lib/model/instance/upgrade.h"

#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/pin.h"
#include "lib/model/instance/schedule.h"
#include "lib/model/instance/version_map.h"

static void describe(struct arena *arena, const struct upgrade_facts *facts, const char *goal,
                     struct upgrade *upgrade)
{
    const char *version = facts->pin->current.version;
    const char *newer = version_map_newer(arena, facts->version_map, version);

    if (facts->map_is_lost) {
        upgrade->reason = REASON_VERSION_MAP_MISSING;
        upgrade->message = "no upgrade begins until the NextcloudVersionMap \"default\" is back";
        return;
    }
    upgrade->available = goal || newer;
    upgrade->reason = goal    ? REASON_UPGRADE_SCHEDULED
                      : newer ? REASON_NEWER_VERSION
                              : REASON_UP_TO_DATE;
    if (!goal && newer)
        upgrade->message =
            text_format(arena, "%s is available; set spec.version to take it", newer);
    else if (!goal)
        upgrade->message = text_format(arena, "%s is the newest version in the map", version);
    else if (upgrade->state == UPGRADE_APPS_BLOCKED)
        upgrade->message = text_format(arena, "%s waits for the apps that AppsHealthy names", goal);
    else if (upgrade->next || upgrade_is_in_flight(upgrade))
        upgrade->message = text_format(arena, "it is on its way to %s", goal);
    else
        upgrade->message = text_format(arena,
                                       "%s waits for the maintenance window, or for the annotation "
                                       "" API_GROUP "/" REQUEST_MAINTENANCE,
                                       goal);
}

/* With a tag of the user's, the pin no longer says what runs. */
static bool has_own_tag(json_object *effective)
{
    return json_at(effective, "image.tag") || json_at(effective, "helm.values.image.tag");
}

static const char *goal_of(struct arena *arena, const struct upgrade_facts *facts)
{
    if (facts->pin->target || has_own_tag(facts->effective) || facts->map_is_lost ||
        !json_flag(facts->effective, "maintenance.autoUpdate", false))
        return facts->pin->target;
    return version_map_newer_patch(arena, facts->version_map, facts->pin->current.version);
}

static struct pin *next_step(struct arena *arena, const struct upgrade_facts *facts,
                             const struct pin *pin, const char *goal, struct error *error)
{
    struct pin *next = pin_step(arena, pin, goal, facts->version_map, error);

    if (!next)
        return NULL;
    next->under_way = next->target;
    next->previous = pin->current;
    /* A step that its own spec asks for needs no slot to restart in. */
    if (pin->target && facts->has_own_version)
        next->own_step = next->current.version;
    return next;
}

bool upgrade_decide(struct arena *arena, const struct upgrade_facts *facts,
                    struct upgrade *upgrade_r, struct error *error)
{
    struct pin pin = *facts->pin;
    struct window window =
        schedule_window_at(json_spelling(facts->effective, "maintenance.windowStart"), facts->now);
    const char *goal = goal_of(arena, facts);
    const struct pin *next = NULL;

    if (pin.target && has_own_tag(facts->effective))
        return refuse(error, REASON_INVALID_SPEC,
                      "spec.version asks for %s, but an image tag fixes what runs; remove the tag",
                      goal);

    /* Once begun, an upgrade goes on past the window. A request is kept in the same way. */
    pin.under_way = goal && (pin.under_way || request_is_new(facts->request, pin.request));
    pin.request = facts->request;
    bool allowed = pin.under_way || window.is_open || (pin.target && !window.exists);
    bool settled = text_equal(facts->done->version, pin.current.version);
    if (goal && allowed && settled && !facts->map_is_lost) {
        next = next_step(arena, facts, &pin, goal, error);
        if (!next)
            return false;
    }
    enum upgrade_state state = upgrade_state(&(struct upgrade_progress){
        .released = pin.current.version,
        .next = next ? next->current.version : NULL,
        .done = facts->done,
    });
    *upgrade_r = (struct upgrade){
        .state = state,
        .pin = pin,
        .next = next,
        /* Maintenance mode means that somebody is at work, whom only a request may disturb. */
        .may_step = state == UPGRADE_PREPARED && (pin.target || !facts->done->prepared.maintenance),
        .reconsider_at = goal && !allowed ? window.next : 0,
    };
    describe(arena, facts, goal, upgrade_r);
    return true;
}

bool upgrade_is_in_flight(const struct upgrade *upgrade)
{
    return upgrade->state == UPGRADE_ROLLING || upgrade->state == UPGRADE_FINISHING ||
           (upgrade->next && upgrade->pin.target);
}

void upgrade_take_step(struct upgrade *upgrade)
{
    upgrade->state = UPGRADE_ROLLING;
    upgrade->pin = *upgrade->next;
    upgrade->next = NULL;
    upgrade->may_step = false;
}

struct verdict upgrade_verdict(struct arena *arena, const struct upgrade *upgrade,
                               struct verdict health, bool held_back)
{
    const struct pin *step = upgrade->next ? upgrade->next : &upgrade->pin;
    bool ready = health.phase == PHASE_READY;

    if (!upgrade_is_in_flight(upgrade) || (held_back && ready) || health.phase == PHASE_FAILED ||
        health.phase == PHASE_SUSPENDED)
        return health;
    return (struct verdict){PHASE_UPGRADING, REASON_UPGRADING,
                            text_format(arena, "to %s: %s", step->current.version,
                                        ready ? "occ is at work" : health.message)};
}
