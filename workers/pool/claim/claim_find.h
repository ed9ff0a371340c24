/* Which instance the job's claim has, or waits for. */
#pragma once

#include "workers/store.h"

/* The instance that is bound to the job's claim, or NULL. */
bool claim_find_instance(struct job *job, enum freshness freshness, json_object **instance_r);

/* The retained instance that the job's claim waits for, read live; or NULL. */
bool claim_find_awaited(struct job *job, json_object **instance_r);
