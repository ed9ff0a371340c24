/*
 * Moving an instance's pin (record.h). No function changes the pin that it is given: each returns
 * one from the arena, or NULL after a refusal. `map` is the NextcloudVersionMap, or NULL.
 */
#pragma once

#include "lib/model/instance/record.h"

/*
 * `pinned` is the earlier pin, or NULL. It stands whatever the map says now. Only a changed request
 * sets a target, and one for an older version or for one with no way to it is refused.
 */
struct pin *pin_request(struct arena *arena, const struct pin *pinned, const char *requested,
                        json_object *map, struct error *error);

/* One step nearer to `goal`: at most one major version on. */
struct pin *pin_step(struct arena *arena, const struct pin *pin, const char *goal, json_object *map,
                     struct error *error);

/*
 * Back to a version that the data is known to fit. The request that led away from that version
 * stays answered, so no upgrade follows until spec.version changes.
 */
struct pin *pin_move_back(struct arena *arena, const struct pin *pin, struct pinned_version to);

/* To the version of a backup. If that is older than what it has or `requested` means, it is held.
 */
struct pin *pin_restore(struct arena *arena, const struct pin *pin, const char *version,
                        const char *requested, json_object *map);

struct pin_facts {
    const struct pin *pinned; /* NULL for a new instance */
    json_object *map;
    const char *requested;
    const char *installed;  /* the last version that has been seen to run, or NULL */
    bool request_left_over; /* as in layers.h */
    bool map_is_lost;       /* the instance has seen one, and there is none now */
    bool step_has_not_run;  /* UPGRADE_ROLLING */
    bool never_released, never_had_pods, lacks_image;
};

/* pin_request(), for which a pin that has never run binds nothing. */
struct pin *pin_decide(struct arena *arena, const struct pin_facts *facts, struct error *error);
