/* The layers that lie below every spec: its profile, and the version map. */
#pragma once

#include "workers/store.h"

/* The profile that a spec names, from the cache; NULL if it is only built in, or missing. */
json_object *profiles_find(struct job *job, json_object *spec);
json_object *profiles_version_map(struct job *job);

/* For an instance's first pass. Loses the race unless those two are the latest. */
bool profiles_confirm_defaults(struct job *job, json_object *spec, json_object *profile,
                               json_object *map);

/* The same for the profile alone. */
bool profiles_confirm(struct job *job, json_object *spec, json_object *profile);
