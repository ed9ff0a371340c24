/* Whether a spare can take on a spec where it is. */
#pragma once

#include "lib/base/json.h"

/*
 * Whether a spare with the first effective spec can take on the second, keeping its volumes,
 * database and version. `version` is the one that it is pinned to, if it is yet.
 */
bool spare_fit_can_become(json_object *spare, const char *version, json_object *wanted,
                          json_object *version_map);
