/* From the version that a spec asks for to a pin: {requested, version, image, chartVersion}. */
#pragma once

#include "lib/base/json.h"

/*
 * `pinned` is the earlier pin and `map` the NextcloudVersionMap; either may be NULL. An earlier
 * pin stands whatever the map says now, and a request that it does not satisfy is refused.
 */
json_object *version_pin(struct arena *arena, json_object *pinned, const char *requested,
                         json_object *map, struct error *error);
