/* The Nextcloud or instance that brings a tenant back. */
#pragma once

#include "lib/base/json.h"

struct kit_owner_facts {
    json_object *kit;
    json_object *tenant;           /* see survey.h */
    json_object *pools, *profiles; /* lists of all that the cluster will have */
    const char *bucket;
};

/*
 * The kit's owner with restoreFrom. Where the pool or the profile here would lose or misplace its
 * data, its spec overrides them. NULL if it cannot be recovered here.
 */
json_object *kit_owner_build(struct arena *arena, const struct kit_owner_facts *facts,
                             struct error *error);
