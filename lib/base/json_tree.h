/* Whole JSON trees: merging, comparing and cutting down. Ownership is as in json.h. */
#pragma once

#include "lib/base/json.h"

/* Lays `upper` over `lower`: objects merge, all else replaces. A null in `upper` is kept. */
json_object *json_merge(struct arena *arena, json_object *lower, json_object *upper);

/* The merge patch (RFC 7386) that turns one object into the other. */
json_object *json_diff(struct arena *arena, json_object *before, json_object *after);

/* The same whatever the order of keys. Two NULLs are equal. */
bool json_equal(json_object *one, json_object *other);
const char *json_digest(struct arena *arena, json_object *value);

/* Whether `whole` has all that `part` has. Arrays must match element for element. */
bool json_contains(json_object *whole, json_object *part);

/* An object with only the given paths. A path that meets an array goes on in each element. */
json_object *json_pick(struct arena *arena, json_object *object, const char *const *paths);
