/*
 * Taking and honouring an instance's operation in progress (lib/model/instance/operation.h).
 *
 * Only an exclusive job (ipc/messages.h) may take one. No occ and no Helm runs beside such a job,
 * and every later one reads the record live before it starts either.
 */
#pragma once

#include "workers/record_store.h"

/* operation_blocks(). If so, the job runs again by the deadline. */
bool operation_lock_blocks(struct job *job, const struct record *record, const char *asker);

/* Takes it by compare-and-swap, unless the holder has it. Fails while it is another's. */
bool operation_lock_take(struct job *job, struct record *record, struct operation operation);

/* Ends it, if it is this holder's. */
bool operation_lock_free(struct job *job, struct record *record, const char *holder);
