/* Kubeconfig files, read by kubectl's rules. What we cannot honour is refused, not ignored. */
#pragma once

#include "lib/base/json.h"

/* A source (see access.h) from a list of paths, among which a name's first definition wins. */
json_object *kubeconfig_load(struct arena *arena, json_object *paths, const char *context,
                             struct error *error);

/*
 * The same for a person, whose `flags` are {context, cluster: {name, ...}, user: {name, ...}}.
 * Their fields lie over the kubeconfig's, and an empty one unsets. The source also has the
 * context's `namespace`, and whom to impersonate.
 */
json_object *kubeconfig_load_with_flags(struct arena *arena, json_object *paths, json_object *flags,
                                        struct error *error);
