/* Gathering what a backup holds of the cluster (recovery_kit.h). */
#pragma once

#include "lib/model/instance/record.h"
#include "workers/store.h"

/* The sealed kit of the job's instance. One that is too large is NULL, and is warned of. */
bool kit_contents_seal(struct job *job, const struct record *record, const char *key,
                       const char **kit_r);
