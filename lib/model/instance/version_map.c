/* Looking up Nextcloud's versions. */
#include "lib/model/instance/version_map.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/embed.h"
#include "lib/base/text.h"

EMBED_FILE(builtin_versions, "conf/versions.yaml");

static json_object *merged(struct arena *arena, json_object *map)
{
    return json_merge(arena, embed_read_yaml(arena, builtin_versions), json_at(map, "spec"));
}

const char *version_map_unalias(struct arena *arena, json_object *map, const char *requested)
{
    json_object *alias = json_member(json_at(merged(arena, map), "aliases"), requested);

    return text_or(json_spelling(alias, ""), requested);
}

bool version_map_is_prefix(const char *prefix, const char *version)
{
    return text_starts_with(version, prefix) &&
           (!*prefix || version[strlen(prefix)] == '\0' || version[strlen(prefix)] == '.');
}

static const char *newest_among(json_object *versions, const char *prefix)
{
    const char *newest = NULL;

    json_each_member (entry, versions)
        if (version_map_is_prefix(prefix, entry.key) &&
            (!newest || strverscmp(entry.key, newest) > 0))
            newest = entry.key;
    return newest;
}

/* What the cluster's own map lists wins over a newer built-in: it may be all that is mirrored. */
long version_map_major(const char *version)
{
    return strtol(version, NULL, 10);
}

const char *version_map_newest(struct arena *arena, json_object *map, const char *prefix)
{
    const char *listed = newest_among(json_at(map, "spec.versions"), prefix);

    return listed ? listed
                  : newest_among(json_at(embed_read_yaml(arena, builtin_versions), "versions"),
                                 prefix);
}

static const char *if_newer(const char *candidate, const char *version)
{
    return candidate && strverscmp(candidate, version) > 0 ? candidate : NULL;
}

const char *version_map_newer_patch(struct arena *arena, json_object *map, const char *version)
{
    const char *last_dot = strrchr(version, '.');
    const char *series =
        last_dot ? text_copy(arena, version, (size_t)(last_dot - version)) : version;

    /* Or dropping a series from the cluster's map would update its tenants to a built-in one. */
    json_object *listed = json_at(map, "spec.versions");
    return if_newer(json_count(listed) ? newest_among(listed, series)
                                       : version_map_newest(arena, map, series),
                    version);
}

const char *version_map_newer(struct arena *arena, json_object *map, const char *version)
{
    return if_newer(version_map_newest(arena, map, ""), version);
}

bool version_map_lists(json_object *map, const char *version)
{
    return json_member(json_at(map, "spec.versions"), version);
}

struct pinned_version version_map_entry(struct arena *arena, json_object *map, const char *version)
{
    json_object *known = merged(arena, map);
    json_object *entry = json_member(json_at(known, "versions"), version);

    return (struct pinned_version){
        .version = version,
        .image =
            text_or(json_text(entry, "image"), text_format(arena, "nextcloud:%s-apache", version)),
        .chart_version =
            text_or(json_text(entry, "chartVersion"), json_text(known, "chartVersion")),
    };
}
