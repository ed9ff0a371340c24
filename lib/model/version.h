/*
 * Versions. A pin is {requested, version, image, chartVersion}, and has a `target` while a newer
 * version is asked for. `map` is always the NextcloudVersionMap, or NULL.
 */
#pragma once

#include "lib/base/json.h"

/*
 * `pinned` is the earlier pin, or NULL. It stands whatever the map says now. Only a changed request
 * sets a target, and one for an older version or for one with no way to it is refused.
 */
json_object *version_pin(struct arena *arena, json_object *pinned, const char *requested,
                         json_object *map, struct error *error);

/* The pin one step nearer to `target`: at most one major version on. NULL if the map has none. */
json_object *version_step(struct arena *arena, json_object *pin, const char *target,
                          json_object *map, struct error *error);

/* The newest version that is newer than `version`, or NULL: among its patch releases, or of all. */
const char *version_newer_patch(struct arena *arena, const char *version, json_object *map);
const char *version_newer(struct arena *arena, const char *version, json_object *map);
