/*
 * The versions that are known: the NextcloudVersionMap laid over the built-in map. `map` is always
 * that object, or NULL. A lookup that finds nothing gives NULL.
 */
#pragma once

#include "lib/model/instance/record.h"

/* What spec.version means: an alias's value, or itself. It may be a prefix, such as "33". */
const char *version_map_unalias(struct arena *arena, json_object *map, const char *requested);

/* "", "33" and "33.0" are prefixes of "33.0.2"; "3" is not. */
bool version_map_is_prefix(const char *prefix, const char *version);

/* 33 for "33.0.2". */
long version_map_major(const char *version);

/* The newest version with this prefix. */
const char *version_map_newest(struct arena *arena, json_object *map, const char *prefix);

/* The newest that is newer than `version`: among its patch releases, or of all. */
const char *version_map_newer_patch(struct arena *arena, json_object *map, const char *version);
const char *version_map_newer(struct arena *arena, json_object *map, const char *version);

/* Whether the cluster's own map has it. */
bool version_map_lists(json_object *map, const char *version);

/* Its image and its chart. */
struct pinned_version version_map_entry(struct arena *arena, json_object *map, const char *version);
