/*
 * nextcloud.tenants.limits and minVersion: the most that a claim may ask for, and the oldest
 * version that it may choose. They bind what the tenant writes, and not a pool or a profile.
 */
#pragma once

#include "lib/base/json.h"

struct tenant_limits_facts {
    json_object *spec;     /* the claim's own */
    json_object *instance; /* the one that is to get this spec; NULL before any is chosen */
    json_object *version_map;
    json_object *config;
};

/* Refuses what is beyond a limit, unless the instance has that already. */
bool tenant_limits_check(const struct tenant_limits_facts *facts, struct error *error);

/* Refuses a version below minVersion. `what` is the start of a sentence that ends in it. */
bool tenant_limits_check_version(json_object *config, const char *what, const char *version,
                                 struct error *error);
