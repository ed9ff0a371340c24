/* The name under which this supervisor holds the lease. */
#pragma once

#include "lib/base/arena.h"

/*
 * No two living supervisors have the same. One that follows a dead one in the same cache folder
 * gets its name, and so need not wait for the lease to run out. It is ours until the arena dies.
 */
const char *identity_claim(struct arena *arena, const char *cache_folder);
