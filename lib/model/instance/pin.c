/* Pinning a version, and stepping through versions. */
#include "lib/model/instance/pin.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/instance/version_map.h"

static struct pin *copy_of(struct arena *arena, const struct pin *pin)
{
    struct pin *copy = arena_alloc(arena, sizeof *copy);

    *copy = pin ? *pin : (struct pin){0};
    return copy;
}

struct pin *pin_step(struct arena *arena, const struct pin *pin, const char *goal, json_object *map,
                     struct error *error)
{
    long next_major = version_map_major(pin->current.version) + 1;
    const char *prefix =
        version_map_major(goal) <= next_major ? goal : text_format(arena, "%ld", next_major);
    const char *next = version_map_newest(arena, map, prefix);

    if (!next) {
        error_set(error, REASON_VERSION_NOT_FOUND,
                  "the way from %s to %s leads through %s, which is not known; add it to the "
                  "NextcloudVersionMap \"default\"",
                  pin->current.version, goal, prefix);
        return NULL;
    }
    struct pin *stepped = copy_of(arena, pin);
    stepped->current = version_map_entry(arena, map, next);
    if (text_equal(next, pin->target))
        stepped->target = NULL;
    return stepped;
}

struct pin *pin_move_back(struct arena *arena, const struct pin *pin, struct pinned_version to)
{
    return copy_of(
        arena, &(struct pin){.current = to, .requested = pin->requested, .request = pin->request});
}

/* What the spec asks for beyond `version`, or NULL. An alias keeps the meaning that it had. */
static const char *asked_beyond(struct arena *arena, const struct pin *pin, const char *version,
                                const char *requested, json_object *map)
{
    const char *wanted = version_map_unalias(arena, map, requested);
    const char *asked = version_map_newest(arena, map, wanted);

    if (version_map_is_prefix(wanted, version) || (asked && strverscmp(asked, version) < 0))
        return NULL;
    if (text_equal(requested, pin->requested))
        asked = text_or(pin->target, pin->current.version);
    return asked && strverscmp(asked, version) > 0 ? asked : NULL;
}

struct pin *pin_restore(struct arena *arena, const struct pin *pin, const char *version,
                        const char *requested, json_object *map)
{
    struct pin *restored = pin_move_back(arena, pin,
                                         text_equal(version, pin->current.version) ? pin->current
                                         : text_equal(version, pin->previous.version)
                                             ? pin->previous
                                             : version_map_entry(arena, map, version));

    restored->requested = requested;
    restored->target = asked_beyond(arena, pin, version, requested, map);
    restored->held = restored->target || strverscmp(version, pin->current.version) < 0 ||
                     (pin->held && text_equal(version, pin->current.version));
    return restored;
}

static bool aim(struct arena *arena, struct pin *pin, const char *target, json_object *map,
                struct error *error)
{
    const char *running = pin->current.version;

    if (strverscmp(target, running) < 0)
        return refuse(
            error, REASON_DOWNGRADE_REFUSED,
            "spec.version \"%s\" means %s, but this instance has %s, and Nextcloud cannot "
            "go back; set spec.version to \"%s\" or later",
            pin->requested, target, running, running);
    pin->target = target;
    /* The whole way is walked now, so that no upgrade stops in the middle for want of an entry. */
    const struct pin *ahead = pin;
    while (ahead && ahead->target)
        ahead = pin_step(arena, ahead, target, map, error);
    return ahead;
}

struct pin *pin_request(struct arena *arena, const struct pin *pinned, const char *requested,
                        json_object *map, struct error *error)
{
    struct pin *pin = copy_of(arena, pinned);

    if (text_equal(pin->requested, requested))
        return pin;
    const char *wanted = version_map_unalias(arena, map, requested);
    pin->requested = requested;
    pin->target = NULL;
    pin->under_way = pin->held = false;
    pin->failure = NULL;
    if (version_map_is_prefix(wanted, pin->current.version))
        return pin;

    const char *version = *wanted ? version_map_newest(arena, map, wanted) : NULL;
    if (!version) {
        error_set(error, REASON_VERSION_NOT_FOUND,
                  "spec.version \"%s\" is not known; correct it, or add it to the "
                  "NextcloudVersionMap \"default\"",
                  requested);
        return NULL;
    }
    if (pinned)
        return aim(arena, pin, version, map, error) ? pin : NULL;
    pin->current = version_map_entry(arena, map, version);
    return pin;
}

/* A built-in version may only have stood in for a map that was missing for a moment. */
static bool may_start_afresh(const struct pin_facts *facts, bool request_changed)
{
    bool built_in = !version_map_lists(facts->map, facts->pinned->current.version);

    if (facts->installed)
        return false;
    if (request_changed && (facts->never_released || facts->lacks_image))
        return true;
    return built_in && (request_changed || facts->map) &&
           (facts->never_had_pods || facts->lacks_image);
}

/* The pin from before a step that has no image, unless the way leads through that step still. */
static struct pin *take_step_back(struct arena *arena, const struct pin_facts *facts,
                                  const char *requested, bool request_changed)
{
    const struct pin *pinned = facts->pinned;
    struct error stays;

    if (!facts->step_has_not_run || !text_equal(pinned->previous.version, facts->installed) ||
        (!request_changed && version_map_lists(facts->map, pinned->current.version)))
        return NULL;
    struct pin *back = pin_move_back(arena, pinned, pinned->previous);
    back->requested = NULL; /* so that it is looked up again */
    back = pin_request(arena, back, requested, facts->map, &stays);
    if (!back || !back->target)
        return request_changed ? back : NULL;
    const struct pin *next = pin_step(arena, back, back->target, facts->map, &stays);
    return next && text_equal(next->current.version, pinned->current.version) ? NULL : back;
}

struct pin *pin_decide(struct arena *arena, const struct pin_facts *facts, struct error *error)
{
    const struct pin *pinned = facts->pinned, *better = NULL;
    const char *requested = facts->requested;
    struct error keeps_its_image;

    if (!pinned)
        return pin_request(arena, NULL, requested, facts->map, error);
    const char *version = pinned->current.version;
    bool changed = !text_equal(requested, pinned->requested);
    if (changed && facts->request_left_over) {
        requested = version;
        changed = false;
    }
    if (facts->map_is_lost && changed && !version_map_is_prefix(requested, version)) {
        error_set(error, REASON_VERSION_NOT_FOUND,
                  "spec.version \"%s\" cannot be looked up, since the NextcloudVersionMap "
                  "\"default\" is gone; restore it, or create an empty one to use the built-in map",
                  requested);
        return NULL;
    }
    if (facts->map_is_lost || text_equal(version, facts->installed))
        return pin_request(arena, pinned, requested, facts->map, error);
    if (may_start_afresh(facts, changed))
        return pin_request(arena, NULL, requested, facts->map, error);
    if (facts->lacks_image)
        better = take_step_back(arena, facts, requested, changed);
    /* Its entry in the map may have been corrected. */
    if (!better && (facts->never_released || facts->lacks_image))
        better = pin_step(arena, pinned, version, facts->map, &keeps_its_image);
    return pin_request(arena, better ? better : pinned, requested, facts->map, error);
}
