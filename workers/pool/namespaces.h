/* The namespaces of the instances that pools and claims make. */
#pragma once

#include "workers/store.h"

bool namespaces_read(struct job *job, json_object *instance, enum freshness freshness,
                     json_object **namespace_r);

/* Whether the instance is one that we made, in a namespace that is not being deleted. */
bool namespaces_vouch_for(struct job *job, json_object *instance, bool *genuine_r);

/* The namespace that was made for an instance, if the instance itself never was; else NULL. */
bool namespaces_find_unused(struct job *job, json_object *instance, json_object **namespace_r);

/* Makes or marks the namespace. It is not usable if its name belongs to something else. */
bool namespaces_provide(struct job *job, json_object *instance, bool shared, bool *usable_r);
