/* What a pool's stocks of Secrets have left (login_stock.h), and what that means for its spares. */
#pragma once

#include "workers/pool/pool/pool_stock.h"

/* Puts that into the status, and lets the pool make no spare that would find no Secret. */
bool pool_logins_ration(struct job *job, struct pool_stock *taken, json_object *status);
