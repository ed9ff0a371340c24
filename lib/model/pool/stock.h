/* Which spares a pool makes, refreshes and lets go, and what it reports. */
#pragma once

#include "lib/model/instance/health.h"
#include "lib/model/pool/spare.h"

struct stock {
    json_object *pool;
    const struct error *refusal; /* of its template or a spare's record, or NULL */
    struct spare *spares;
    size_t count;
    json_object *to_set_aside; /* one with somebody's data, which is not among them */

    /* Filled in by stock_decide(). */
    size_t available, missing;
    bool makes_successors;   /* the missing ones are to replace spares with outdated pods */
    json_object *to_refresh; /* one that can take a new template where it is */
    double next_look;        /* seconds until time alone changes the decision, or INFINITY */
};

/* Also sorts the spares, oldest first. */
void stock_decide(struct stock *stock, time_t now);

/*
 * Has no more spares made than will find one of `secrets` free. False if the pool is short of
 * spares for that reason, and will stay so.
 */
bool stock_ration(struct stock *stock, size_t secrets);

/* For a stock that has been decided. */
bool stock_needs_work(const struct stock *stock);
struct verdict stock_verdict(struct arena *arena, const struct stock *stock);
