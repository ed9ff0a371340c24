/*
 * What instanceNamespace asks of the namespaces that the operator has made: labels, annotations and
 * a ResourceQuota. A namespace notes which keys it has from there, so that all others stay.
 */
#pragma once

#include "lib/kube/object.h"

/* Whether we made it, for one instance or for all of a pool's. Only then has it settings. */
bool namespace_settings_apply_to(json_object *namespace);

/* The name of the pool that it was made for, or NULL. */
const char *namespace_settings_pool(json_object *namespace);

/* The pool's, or else the configuration's. `pool` may be NULL. */
json_object *namespace_settings_choose(json_object *pool, json_object *config);

/* A copy with these labels and annotations, and without those that have left the settings. */
json_object *namespace_settings_lay_on(struct arena *arena, json_object *namespace,
                                       json_object *settings);

/* What the namespace's quota is to be, given the `present` one or NULL; NULL if it gets none. */
json_object *namespace_settings_quota(struct arena *arena, json_object *namespace,
                                      json_object *settings, json_object *present);
