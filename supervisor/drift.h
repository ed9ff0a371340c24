/*
 * The drift tick. Pool and claim jobs read more than their routes name, such as a namespace's marks
 * or another object's Secret. So each runs again within timers.drift of a change to anything that
 * its last run looked up in the cache. Where nothing changes, no timer is set and no job runs.
 *
 * Of a job that is not `periodic`, the functions about a run take no notice.
 */
#pragma once

#include "supervisor/supervisor.h"

/* It ends with the arena. */
struct drift *drift_new(struct arena *arena, const struct supervisor *supervisor);

/* Call it before and after the cache takes a change to the key's object. `drift` may be NULL. */
void drift_note_change(struct drift *drift, enum kind kind, const char *key);

void drift_begin_run(struct drift *drift, const struct task *task);

/* For a LOOKUP that the cache has answered. */
void drift_note_lookup(struct drift *drift, const struct task *task, json_object *lookup);

/*
 * Returns the seconds until the next run, or 0, given those that the job has asked for. A run that
 * has not ended on the cache's word alone is repeated after timers.drift, since what it has read
 * from the API server may change unseen.
 */
double drift_end_run(struct drift *drift, const struct task *task, bool from_cache_alone,
                     double again_after);

/* Queues each job whose last run has been overtaken. A timer calls it. */
void drift_tick(struct drift *drift);
