/* Observing a pool's spares. */
#pragma once

#include "lib/model/pool/stock.h"
#include "workers/store.h"

struct pool_stock {
    struct stock stock;     /* decided */
    const char *digest;     /* of the template and its profile, for a spare to carry */
    json_object *effective; /* the template's spec; NULL if that is refused */
    struct error refusal;
};

/* For the job's pool, FROM_CACHE or LIVE. It has the job run again when a spare gets too old. */
bool pool_stock_take(struct job *job, enum freshness freshness, struct pool_stock *taken_r);
