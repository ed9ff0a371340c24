/* What a pool's status says of its stock and its tenants. */
#pragma once

#include "lib/model/pool/stock.h"
#include "workers/store.h"

/* Fills in the draft `status`. */
void pool_status_describe(struct job *job, const struct stock *stock, json_object *status);
