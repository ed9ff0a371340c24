/*
 * The rules of leader election on a Lease, as client-go has them. A lease expires when it has not
 * been seen to change for its duration, so the clocks of two machines need not agree.
 */
#pragma once

#include <time.h>

#include "lib/base/json.h"

#define LEASE_NAME "nextcloud-operator" /* in the operator's namespace */

/* What a candidate remembers of the lease. Zero it. Times are seconds on any one steady clock. */
struct sighting {
    char digest[33]; /* of the spec */
    double wait;     /* its duration if it is another's, or else 0 */
    double free_at;  /* from when it may be taken, unless it changes */
};

/* NULL for a lease that is free or absent. */
const char *election_holder(json_object *lease);

/* Takes note of the lease, NULL if it is absent, and says whether `me` may write it now. */
bool election_may_take(struct sighting *sighting, json_object *lease, const char *me, double now);

/* The spec that takes or renews a lease, and the one that gives it up. */
json_object *election_held(struct arena *arena, json_object *lease, const char *me, double duration,
                           struct timespec now);
json_object *election_released(struct arena *arena, json_object *lease);
