/*
 * Where an instance's data lies: a flat map from the name of a field to its value. It is recorded
 * before the install, and a later spec that gives another is refused.
 */
#pragma once

#include "lib/base/json.h"

#define PLACE_ACCESS_MODE "spec.persistence.accessMode"
#define PLACE_DATABASE "the database in spec.database.credentialsSecret"
#define PLACE_BUCKET "the bucket in spec.s3"

/*
 * `credentials` maps a purpose to its values (see references.h), and `recorded` is the earlier
 * placement; either may be NULL. Any failure is a refusal.
 */
json_object *placement_decide(struct arena *arena, json_object *effective, json_object *credentials,
                              json_object *recorded, struct error *error);

/*
 * Whether a spare with the first effective spec can take on the second, keeping its volumes,
 * database and version. `version` is the one that it is pinned to, if it is yet.
 */
bool spare_can_become(json_object *spare, const char *version, json_object *wanted,
                      json_object *version_map);
