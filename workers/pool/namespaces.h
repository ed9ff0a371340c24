/* The namespaces of the instances that pools and claims make. */
#pragma once

#include "workers/store.h"

bool namespaces_read(struct job *job, json_object *instance, enum freshness freshness,
                     json_object **namespace_r);

/* From the cache if that vouches for the instance, else live. */
bool namespaces_read_marks(struct job *job, json_object *instance, json_object **namespace_r);

/* namespace_proves_genuine() with that. */
bool namespaces_vouch_for(struct job *job, json_object *instance, bool *genuine_r);

/* The namespace that was made for an instance, if the instance itself never was; else NULL. */
bool namespaces_find_unused(struct job *job, json_object *instance, json_object **namespace_r);

/* Makes or marks the namespace. It is not usable if its name belongs to something else. */
bool namespaces_provide(struct job *job, json_object *instance, json_object *pool, bool shared,
                        bool *usable_r);
