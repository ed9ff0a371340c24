/* Which change wakes which job. */
#pragma once

#include "supervisor/cache.h"
#include "supervisor/queue.h"

struct change {
    enum kind kind;
    const char *key;
    json_object *before, *after; /* NULL where the object was not there, or is not cached */
    bool listed;                 /* found by a list, so it may be old news */
};

/* Call it after the cache has taken the change. */
void routes_wake(const struct cache *cache, struct queue *queue, const struct change *change);

/* For a kind that is not cached and so cannot be compared: any of its objects may have changed. */
void routes_wake_after_gap(const struct cache *cache, struct queue *queue, enum kind kind);

/* Every job of every object, in the background unless the object is unsettled. */
void routes_wake_all(const struct cache *cache, struct queue *queue);
