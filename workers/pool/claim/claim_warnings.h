/* The warnings in a claim's status. */
#pragma once

#include "workers/store.h"

/* Sets the conditions that tell of a pool or an instance that it did not get. */
void claim_warnings_set(struct job *job, json_object *instance, json_object *status);
