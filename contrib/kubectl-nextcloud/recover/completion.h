/* What an object of the cluster gains from a backup's manifest of it. No value is overwritten. */
#pragma once

#include "lib/base/json.h"

/*
 * The object as it is to be. `existing` may be NULL. `is_in_use` says of a profile or the version
 * map that instances here depend on it, so that it gains only what cannot change them.
 */
json_object *completion_decide(struct arena *arena, json_object *existing, json_object *wanted,
                               bool is_in_use);

/* The paths, or a Secret's keys, at which `object` has not what is wanted. */
json_object *completion_differences(struct arena *arena, json_object *object, json_object *wanted);
