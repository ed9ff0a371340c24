/* What the parts of the supervisor share. It runs on libev's default loop, and never blocks. */
#pragma once

#include "supervisor/cache.h"
#include "supervisor/queue.h"

struct supervisor {
    json_object *config;
    const char *worker_folder;
    struct cache *cache;
    struct queue *queue;
    struct credentials *credentials;

    bool contacted; /* the API server has accepted us once */
    bool synced;    /* every first list is in, so jobs may run */
    bool cut_off;   /* no watch reaches the API server, so a job would only add to its back-off */
    bool draining;
    bool failed;
};

/* Says why, and ends the loop. For what is wrong from the start and will not mend by waiting. */
void supervisor_give_up(struct supervisor *supervisor, const char *why);
