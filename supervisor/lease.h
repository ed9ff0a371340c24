/*
 * Leader election. It sets the supervisor's `leading`, and contends only once the caches are full.
 *
 * Counted from the last renewal that it sent, a leader kills its busy workers after 2/3 of
 * lease.duration and stands by. If it is frozen, the fence does so after 4/5. A standby takes over
 * after the whole duration, or at once if the lease was released.
 */
#pragma once

#include "supervisor/supervisor.h"

/* It dies with the arena. */
struct lease *lease_start(struct arena *arena, struct supervisor *supervisor);

/* Gives the lease up if it is ours, running the loop for a moment. No worker may be left. */
void lease_release(struct lease *lease);
