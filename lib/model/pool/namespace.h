/*
 * The namespaces that hold instances. Anybody can put a spare's labels on an instance, so trust
 * rests on the marks that we put on its namespace. Predicates take NULL.
 */
#pragma once

#include "lib/kube/object.h"

/* Whether we made the namespace for this very instance. */
bool namespace_is_own(json_object *namespace, json_object *instance);

/* The same, or marked it as the shared one of the instance's pool. */
bool namespace_vouches_for(json_object *namespace, json_object *instance);

/* Whether the instance is one that we made, in a namespace that is not being deleted. */
bool namespace_proves_genuine(json_object *namespace, json_object *instance);

/* The namespace that a pool's pattern gives an instance; NULL stands for the default, "*". */
const char *namespace_from_pattern(struct arena *arena, const char *pattern, const char *name);
bool namespace_pattern_is_shared(const char *pattern);
