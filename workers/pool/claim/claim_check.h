/* The checks of the job's claim that need other objects. */
#pragma once

#include "workers/store.h"

/* The pools from which the claim may have its profile; NULL if that or its size is refused. */
json_object *claim_check_pools(struct job *job, json_object *pools);

/* Refuses to lay the claim's spec over an instance's template: for profile, limits, size or damage.
 */
bool claim_check_instance(struct job *job, json_object *instance);
