/*
 * Reading stocks of logins, and keeping the locks and marks that login_stock.h describes. A Secret
 * that is taken also gets a label, which shows people who has it, and keeps it out of every list.
 */
#pragma once

#include "lib/model/instance/login_stock.h"
#include "workers/store.h"

/* The Secrets that the spec selects for this purpose and that nobody has marked, read live. */
bool login_ledger_list(struct job *job, json_object *effective, const char *purpose,
                       struct login_stock *stock_r);

/* A stock of just the named Secret, or an empty one if that does not exist. */
bool login_ledger_read(struct job *job, json_object *effective, const char *purpose,
                       const char *name, struct login_stock *stock_r);

/* From the cache. */
json_object *login_ledger_lock(struct job *job, const char *name);
struct key_use login_ledger_key(struct job *job, const char *access_key);

/* The rest is for the job's instance. `held_r` says whether it has the lock now. */
bool login_ledger_take_key(struct job *job, const char *access_key, bool *held_r);
bool login_ledger_take(struct job *job, const char *name, bool *held_r);

/* Once the record notes the Secret, and before the instance gets a copy of it. */
bool login_ledger_mark(struct job *job, const char *name, bool has_tenant);

/* The Secrets that it has marked, or none if a tenant has had any of them. NULL on failure. */
json_object *login_ledger_list_returnable(struct job *job);

/* At its end, each of its Secrets goes back to the stock, or else to nobody ever again. */
bool login_ledger_return(struct job *job);
bool login_ledger_retire(struct job *job);
