/* Kubeconfig files, read by kubectl's rules. What we cannot honour is refused, not ignored. */
#pragma once

#include "lib/base/json.h"

/* A source (see access.h) from a list of paths, among which a name's first definition wins. */
json_object *kubeconfig_load(struct arena *arena, json_object *paths, const char *context,
                             struct error *error);
