/* Making, retaining and erasing instances. */
#pragma once

#include "workers/store.h"

/*
 * Makes the instance and its namespace, or finishes doing so. Sets `created_r` to NULL if the name
 * of either belongs to something else.
 */
bool lifecycle_create(struct job *job, json_object *instance, json_object *pool,
                      bool shared_namespace, json_object **created_r);

/* Retains an instance for a whole grace period from now, unless it has longer already. */
bool lifecycle_retain_for_grace(struct job *job, json_object **instance);

/* Deletes an instance together with its data. */
bool lifecycle_erase(struct job *job, json_object *instance);
