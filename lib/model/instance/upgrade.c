/* Deciding on upgrades. */
#include "lib/model/instance/upgrade.h"

#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/pin.h"
#include "lib/model/instance/schedule.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/version_map.h"

/* Sets the reason and the message if the way to `goal` is barred by more than time. */
static bool describe_hindrance(struct arena *arena, const struct upgrade_facts *facts,
                               const char *goal, struct upgrade *upgrade)
{
    const struct pin *pin = &upgrade->pin;
    const char *next = upgrade->next ? upgrade->next->current.version : NULL;

    if (pin->held) {
        upgrade->reason = REASON_HELD_AFTER_RESTORE;
        upgrade->message =
            text_format(arena,
                        "%s, so it stays at %s; to go to %s, change spec.version or give the "
                        "annotation " API_GROUP "/" REQUEST_MAINTENANCE,
                        text_or(pin->failure, "it was restored"), pin->current.version, goal);
    } else if (upgrade->state == UPGRADE_PREPARED && facts->done->prepared.obstacle) {
        upgrade->reason = REASON_APPS_INCOMPATIBLE;
        upgrade->message = facts->done->prepared.obstacle;
    } else if (text_equal(next, facts->step.version) && facts->step.setback.reason) {
        upgrade->reason = reason_parse(facts->step.setback.reason);
        upgrade->message = text_format(arena, "%s waits, since the backup before it failed: %s",
                                       next, facts->step.setback.message);
    } else {
        return false;
    }
    upgrade->is_hindered = true;
    return true;
}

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
    if (goal && describe_hindrance(arena, facts, goal, upgrade))
        return;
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

static const char *goal_of(struct arena *arena, const struct upgrade_facts *facts)
{
    if (facts->pin->target || spec_has_own_tag(facts->effective) || facts->map_is_lost ||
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

    if (pin.target && !facts->is_being_restored && spec_has_own_tag(facts->effective))
        return refuse(error, REASON_INVALID_SPEC,
                      "spec.version asks for %s, but an image tag fixes what runs; remove the tag",
                      goal);

    /* Once begun, an upgrade goes on past the window. A request is kept in the same way. */
    bool is_requested = request_is_new(facts->request, pin.request);
    pin.under_way = goal && (pin.under_way || is_requested);
    pin.request = facts->request;
    pin.held &= !is_requested;
    pin.failure = pin.held ? pin.failure : NULL;
    bool allowed = pin.under_way || facts->step.is_admitted || window.is_open ||
                   (pin.target && !window.exists);
    bool settled = text_equal(facts->done->version, pin.current.version);
    if (goal && allowed && settled && !pin.held && !facts->is_being_restored &&
        !facts->map_is_lost) {
        next = next_step(arena, facts, &pin, goal, error);
        if (!next)
            return false;
    }
    enum upgrade_state state = upgrade_state(&(struct upgrade_progress){
        .released = pin.current.version,
        .next = next ? next->current.version : NULL,
        .done = facts->done,
    });
    const struct upgrade_note *note = &facts->done->prepared;
    /* Maintenance mode means that somebody is at work, whom only a request may disturb. */
    bool is_ready = state == UPGRADE_PREPARED && !note->obstacle &&
                    (pin.target || !note->maintenance) && !facts->is_suspended &&
                    json_integer(facts->effective, "replicas", 1) > 0;
    bool is_same_step = next && text_equal(next->current.version, facts->step.version);
    bool awaits_retry = is_same_step && facts->now < facts->step.setback.retry_at;
    *upgrade_r = (struct upgrade){
        .state = state,
        .pin = pin,
        .goal = goal,
        .next = next,
        .may_step = is_ready && !awaits_retry,
        .keeps_step = is_ready && is_same_step,
        .reconsider_at = awaits_retry       ? facts->step.setback.retry_at
                         : goal && !allowed ? window.next
                                            : 0,
    };
    describe(arena, facts, goal, upgrade_r);
    return true;
}

bool upgrade_is_in_flight(const struct upgrade *upgrade)
{
    return upgrade->state == UPGRADE_ROLLING || upgrade->state == UPGRADE_FINISHING ||
           (upgrade->next && upgrade->pin.target && !upgrade->is_hindered);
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
