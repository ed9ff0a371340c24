/* Resolving and pinning Nextcloud versions. */
#include "lib/model/version.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/base/json_tree.h"
#include "lib/model/names.h"
#include "lib/model/spec.h"

EMBED_FILE(builtin_versions, "conf/versions.yaml");

/* "33" and "33.0" are prefixes of "33.0.2"; "3" is not. */
static bool satisfies(const char *version, const char *prefix)
{
    return text_starts_with(version, prefix) &&
           (version[strlen(prefix)] == '\0' || version[strlen(prefix)] == '.');
}

static const char *newest_satisfying(json_object *versions, const char *prefix)
{
    const char *newest = NULL;

    json_each_member (entry, versions)
        if (satisfies(entry.key, prefix) && (!newest || strverscmp(entry.key, newest) > 0))
            newest = entry.key;
    return newest;
}

static json_object *with_request(struct arena *arena, json_object *pinned, const char *requested)
{
    return json_merge(arena, pinned, json_build(arena, "{requested: %s}", requested));
}

json_object *version_pin(struct arena *arena, json_object *pinned, const char *requested,
                         json_object *map, struct error *error)
{
    const char *running = json_text(pinned, "version");

    if (text_equal(json_text(pinned, "requested"), requested))
        return pinned;
    json_object *known =
        json_merge(arena, builtin_read(arena, builtin_versions), json_at(map, "spec"));
    const char *wanted =
        text_or(json_spelling(json_member(json_at(known, "aliases"), requested), ""), requested);
    if (satisfies(running, wanted))
        return with_request(arena, pinned, requested);

    /* What the cluster's own map lists wins over a newer built-in: it may be all that is mirrored.
     */
    const char *version = text_or(newest_satisfying(json_at(map, "spec.versions"), wanted),
                                  newest_satisfying(json_at(known, "versions"), wanted));
    if (!version) {
        error_set(error, "VersionNotFound",
                  "spec.version \"%s\" is not known; correct it, or add it to the "
                  "NextcloudVersionMap \"default\"",
                  requested);
        return NULL;
    }
    if (running) {
        error_set(error, REASON_VERSION_PINNED,
                  "spec.version \"%s\" means %s, but this instance is pinned to %s and the "
                  "operator does not change versions; set spec.version to \"%s\"",
                  requested, version, running, running);
        return NULL;
    }
    json_object *entry = json_member(json_at(known, "versions"), version);
    return json_build(
        arena, "{requested: %s, version: %s, image: %s, chartVersion: %s}", requested, version,
        text_or(json_text(entry, "image"), text_format(arena, "nextcloud:%s-apache", version)),
        text_or(json_text(entry, "chartVersion"), json_text(known, "chartVersion")));
}
