/* The pool job: keeps a pool's spares. It never touches an instance that has had a tenant. */
#pragma once

#include "lib/model/pool/stock.h"
#include "workers/store.h"

job_function pool_job;

/* A pool's spares as observed, and what is to be done about them. */
struct stock {
    struct job *job;
    json_object *effective; /* the template's spec; NULL if that is refused */
    struct error refusal;
    const char *digest; /* of the template and its profile */

    struct spare *spares; /* oldest first */
    size_t count;

    size_t missing;
    json_object *to_refresh;   /* one that can take a new template where it is */
    json_object *to_set_aside; /* one with somebody's data */
};

/* Observes and decides; FROM_CACHE or LIVE. */
bool pool_stock_take(struct job *job, enum freshness freshness, struct stock *stock_r);
bool pool_stock_needs_work(const struct stock *stock);
