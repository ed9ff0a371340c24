/* What the parts of the supervisor share. It runs on libev's default loop, and never blocks. */
#pragma once

#include "supervisor/cache.h"
#include "supervisor/queue.h"

struct supervisor {
    json_object *config;      /* borrow it only until the loop turns: a reload replaces it */
    unsigned config_revision; /* grows with each reload */
    const char *worker_folder;
    int fence; /* see ipc/fence.h */

    struct cache *cache;
    struct queue *queue;
    struct drift *drift;
    struct credentials *credentials;
    struct worker_pools *worker_pools; /* NULL while the lease is being released */
    struct metrics *metrics;
    struct object_metrics *object_metrics;

    bool contacted; /* the API server has accepted us once */
    bool synced;    /* every first list is in, so jobs may run */
    bool cut_off;   /* no watch reaches the API server, so a job would only add to its back-off */
    bool leading;   /* it holds the lease, or needs none */
    bool has_role;  /* it has learnt once whether it leads or stands by */
    bool draining;
    bool failed;

    /* What keeps it from being ready. */
    const char *failing_watch;   /* the resource of one that does not work */
    const char *failing_workers; /* a program that does not stay up */
    bool lease_out_of_reach;
};

/* Says why, and ends the loop. For what is wrong from the start and will not mend by waiting. */
void supervisor_give_up(struct supervisor *supervisor, const char *why);

/* Why it could not do a job now if it led; NULL if it could. */
const char *supervisor_hindrance(struct arena *arena, const struct supervisor *supervisor);

/* The same, or else "leading" or "standing by". */
const char *supervisor_state(struct arena *arena, const struct supervisor *supervisor);
