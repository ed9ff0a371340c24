/* Keeping a namespace that we made as instanceNamespace says. Once it is, that costs no request. */
#pragma once

#include "workers/store.h"

/* For the namespace of the job's instance. */
bool namespace_upkeep_for_instance(struct job *job);

/* For the namespace that the job's pool shares among its instances, of which there may be none. */
bool namespace_upkeep_for_pool(struct job *job);
