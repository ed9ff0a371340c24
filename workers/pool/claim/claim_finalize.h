/* A claim's finalizer. */
#pragma once

#include "workers/store.h"

/* Carries out the reclaim policy, and lets the claim go. */
bool claim_finalize(struct job *job);
