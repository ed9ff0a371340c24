/*
 * Versions. A pin is {requested, version, image, chartVersion}, and has a `target` while a newer
 * version is asked for. After a step, `previous` has the version before it. `map` is always the
 * NextcloudVersionMap, or NULL.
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

struct pin_facts {
    json_object *pinned, *map;
    const char *requested;
    const char *installed;  /* the last version that has been seen to run, or NULL */
    bool request_left_over; /* as in layers.h */
    bool map_is_lost;       /* the instance has seen one, and there is none now */
    bool step_has_run;      /* occ has seen the pinned version, which is not finished yet */
    bool never_released, never_had_pods, lacks_image;
};

/* version_pin(), for which a pin that has never run binds nothing. Any failure is a refusal. */
json_object *version_decide(struct arena *arena, const struct pin_facts *facts,
                            struct error *error);
