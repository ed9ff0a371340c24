/* Resolving, pinning and stepping through Nextcloud's versions. */
#include "lib/model/instance/version.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/embed.h"
#include "lib/base/json_tree.h"
#include "lib/model/api/names.h"

EMBED_FILE(builtin_versions, "conf/versions.yaml");

static json_object *merged_map(struct arena *arena, json_object *map)
{
    return json_merge(arena, embed_read_yaml(arena, builtin_versions), json_at(map, "spec"));
}

/* "", "33" and "33.0" are prefixes of "33.0.2"; "3" is not. */
static bool satisfies(const char *version, const char *prefix)
{
    return text_starts_with(version, prefix) &&
           (!*prefix || version[strlen(prefix)] == '\0' || version[strlen(prefix)] == '.');
}

static const char *newest_among(json_object *versions, const char *prefix)
{
    const char *newest = NULL;

    json_each_member (entry, versions)
        if (satisfies(entry.key, prefix) && (!newest || strverscmp(entry.key, newest) > 0))
            newest = entry.key;
    return newest;
}

/* What the cluster's own map lists wins over a newer built-in: it may be all that is mirrored. */
static const char *newest_known(struct arena *arena, json_object *map, const char *prefix)
{
    const char *listed = newest_among(json_at(map, "spec.versions"), prefix);
    return listed ? listed
                  : newest_among(json_at(embed_read_yaml(arena, builtin_versions), "versions"),
                                 prefix);
}

static long major_of(const char *version)
{
    return strtol(version, NULL, 10);
}

static json_object *entry_for(struct arena *arena, const char *version, json_object *map)
{
    json_object *known = merged_map(arena, map);
    json_object *entry = json_member(json_at(known, "versions"), version);

    return json_build(
        arena, "{version: %s, image: %s, chartVersion: %s}", version,
        text_or(json_text(entry, "image"), text_format(arena, "nextcloud:%s-apache", version)),
        text_or(json_text(entry, "chartVersion"), json_text(known, "chartVersion")));
}

json_object *version_step(struct arena *arena, json_object *pin, const char *target,
                          json_object *map, struct error *error)
{
    long next_major = major_of(json_text(pin, "version")) + 1;
    const char *prefix =
        major_of(target) <= next_major ? target : text_format(arena, "%ld", next_major);
    const char *next = newest_known(arena, map, prefix);

    if (!next) {
        error_set(error, REASON_VERSION_NOT_FOUND,
                  "the way from %s to %s leads through %s, which is not known; add it to the "
                  "NextcloudVersionMap \"default\"",
                  json_text(pin, "version"), target, prefix);
        return NULL;
    }
    json_object *stepped = json_merge(arena, pin, entry_for(arena, next, map));
    if (text_equal(next, json_text(pin, "target")))
        json_put(stepped, "target", NULL);
    return stepped;
}

static json_object *aim(struct arena *arena, json_object *pin, const char *target, json_object *map,
                        struct error *error)
{
    const char *running = json_text(pin, "version");

    if (strverscmp(target, running) < 0) {
        error_set(error, REASON_DOWNGRADE_REFUSED,
                  "spec.version \"%s\" means %s, but this instance has %s, and Nextcloud cannot go "
                  "back; set spec.version to \"%s\" or later",
                  json_text(pin, "requested"), target, running, running);
        return NULL;
    }
    json_put(pin, "target", json_string(arena, target));
    /* The whole way is walked now, so that no upgrade stops in the middle for want of an entry. */
    json_object *ahead = pin;
    while (json_at(ahead, "target"))
        ahead = version_step(arena, ahead, target, map, error);
    return ahead ? pin : NULL;
}

json_object *version_pin(struct arena *arena, json_object *pinned, const char *requested,
                         json_object *map, struct error *error)
{
    if (text_equal(json_text(pinned, "requested"), requested))
        return pinned;
    json_object *pin = json_merge(arena, pinned, json_build(arena, "{requested: %s}", requested));
    const char *wanted = text_or(
        json_spelling(json_member(json_at(merged_map(arena, map), "aliases"), requested), ""),
        requested);

    json_put(pin, "target", NULL);
    json_put(pin, "underWay", NULL);
    if (satisfies(json_text(pinned, "version"), wanted))
        return pin;
    const char *version = *wanted ? newest_known(arena, map, wanted) : NULL;
    if (!version) {
        error_set(error, REASON_VERSION_NOT_FOUND,
                  "spec.version \"%s\" is not known; correct it, or add it to the "
                  "NextcloudVersionMap \"default\"",
                  requested);
        return NULL;
    }
    return pinned ? aim(arena, pin, version, map, error)
                  : json_merge(arena, pin, entry_for(arena, version, map));
}

static bool is_listed(json_object *map, json_object *pin)
{
    return json_member(json_at(map, "spec.versions"), json_text(pin, "version"));
}

/* A built-in version may only have stood in for a map that was missing for a moment. */
static bool may_start_afresh(const struct pin_facts *facts, bool request_changed)
{
    bool built_in = !is_listed(facts->map, facts->pinned);

    if (facts->installed)
        return false;
    if (request_changed && (facts->never_released || facts->lacks_image))
        return true;
    return built_in && (request_changed || facts->map) &&
           (facts->never_had_pods || facts->lacks_image);
}

/* The pin from before a step that has no image, unless the way leads through that step still. */
static json_object *step_back(struct arena *arena, const struct pin_facts *facts,
                              const char *requested, bool request_changed)
{
    json_object *previous = json_at(facts->pinned, "previous");
    struct error stays;

    if (facts->step_has_run || !text_equal(json_text(previous, "version"), facts->installed) ||
        (!request_changed && is_listed(facts->map, facts->pinned)))
        return NULL;
    json_object *back = version_pin(arena, previous, requested, facts->map, &stays);
    const char *target = json_text(back, "target");
    if (!target)
        return request_changed ? back : NULL;
    json_object *next = version_step(arena, back, target, facts->map, &stays);
    return text_equal(json_text(next, "version"), json_text(facts->pinned, "version")) ? NULL
                                                                                       : back;
}

json_object *version_decide(struct arena *arena, const struct pin_facts *facts, struct error *error)
{
    json_object *pinned = facts->pinned, *better = NULL;
    const char *version = json_text(pinned, "version"), *requested = facts->requested;
    bool changed = !text_equal(requested, json_text(pinned, "requested"));
    struct error keeps_its_image;

    if (!pinned)
        return version_pin(arena, NULL, requested, facts->map, error);
    if (changed && facts->request_left_over) {
        requested = version;
        changed = false;
    }
    if (facts->map_is_lost && changed && !satisfies(version, requested)) {
        error_set(error, REASON_VERSION_NOT_FOUND,
                  "spec.version \"%s\" cannot be looked up, since the NextcloudVersionMap "
                  "\"default\" is gone; restore it, or create an empty one to use the built-in map",
                  requested);
        return NULL;
    }
    if (facts->map_is_lost || text_equal(version, facts->installed))
        return version_pin(arena, pinned, requested, facts->map, error);
    if (may_start_afresh(facts, changed))
        return version_pin(arena, NULL, requested, facts->map, error);
    if (facts->lacks_image)
        better = step_back(arena, facts, requested, changed);
    /* Its entry in the map may have been corrected. */
    if (!better && (facts->never_released || facts->lacks_image))
        better = version_step(arena, pinned, version, facts->map, &keeps_its_image);
    return version_pin(arena, better ? better : pinned, requested, facts->map, error);
}

static const char *if_newer(const char *candidate, const char *version)
{
    return candidate && strverscmp(candidate, version) > 0 ? candidate : NULL;
}

const char *version_newer_patch(struct arena *arena, const char *version, json_object *map)
{
    const char *last_dot = strrchr(version, '.');
    const char *series =
        last_dot ? text_copy(arena, version, (size_t)(last_dot - version)) : version;

    /* Or dropping a series from the cluster's map would update its tenants to a built-in one. */
    json_object *listed = json_at(map, "spec.versions");
    return if_newer(json_count(listed) ? newest_among(listed, series)
                                       : newest_known(arena, map, series),
                    version);
}

const char *version_newer(struct arena *arena, const char *version, json_object *map)
{
    return if_newer(newest_known(arena, map, ""), version);
}
