/* Deciding on upgrades. */
#include "lib/model/instance/upgrade.h"

#include "lib/base/json_tree.h"
#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/schedule.h"
#include "lib/model/instance/version.h"

static void describe(struct arena *arena, const struct upgrade_facts *facts, const char *goal,
                     struct upgrade *upgrade)
{
    const char *version = json_text(facts->pin, "version");
    const char *newer = version_newer(arena, version, facts->version_map);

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
    else if (json_at(facts->applied, "unconverged"))
        upgrade->message = text_format(arena, "%s waits for the apps that AppsHealthy names", goal);
    else if (upgrade->next || upgrade->in_flight)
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
    if (json_at(facts->pin, "target") || has_own_tag(facts->effective) || facts->map_is_lost ||
        !json_flag(facts->effective, "maintenance.autoUpdate", false))
        return json_text(facts->pin, "target");
    return version_newer_patch(arena, json_text(facts->pin, "version"), facts->version_map);
}

bool upgrade_decide(struct arena *arena, const struct upgrade_facts *facts,
                    struct upgrade *upgrade_r, struct error *error)
{
    json_object *pin = json_copy(arena, facts->pin), *applied = facts->applied;
    struct window window =
        schedule_window_at(json_spelling(facts->effective, "maintenance.windowStart"), facts->now);
    const char *goal = goal_of(arena, facts);
    bool asked_for = json_at(pin, "target");
    bool settled = text_equal(json_text(applied, "version"), json_text(pin, "version"));

    if (asked_for && has_own_tag(facts->effective))
        return refuse(error, REASON_INVALID_SPEC,
                      "spec.version asks for %s, but an image tag fixes what runs; remove the tag",
                      goal);

    /* Once begun, an upgrade goes on past the window. A request is kept in the same way. */
    bool under_way = goal && (json_flag(pin, "underWay", false) ||
                              request_is_new(facts->request, json_at(pin, "request")));
    json_put(pin, "underWay", under_way ? json_boolean(arena, true) : NULL);
    json_put(pin, "request", facts->request);
    bool allowed = under_way || window.is_open || (asked_for && !window.exists);

    *upgrade_r = (struct upgrade){.pin = pin, .reconsider_at = goal && !allowed ? window.next : 0};
    if (goal && allowed && settled && !facts->map_is_lost) {
        upgrade_r->next = version_step(arena, pin, goal, facts->version_map, error);
        if (!upgrade_r->next)
            return false;
        json_put(upgrade_r->next, "underWay",
                 json_at(upgrade_r->next, "target") ? json_boolean(arena, true) : NULL);
        json_put(upgrade_r->next, "previous",
                 json_pick(arena, pin, TEXTS("version", "image", "chartVersion")));
        /* Maintenance mode means that somebody is at work, whom only a request may disturb. */
        upgrade_r->prepared = text_equal(json_text(applied, "prepared.version"),
                                         json_text(upgrade_r->next, "version")) &&
                              (asked_for || !json_flag(applied, "prepared.maintenance", false));
    }
    bool unfinished = json_at(applied, "version") && !settled && !json_at(applied, "unconverged");
    upgrade_r->in_flight = unfinished || (upgrade_r->next && asked_for);
    describe(arena, facts, goal, upgrade_r);
    return true;
}
