/*
 * Giving the managed servers the pods of a release. That comes before Helm, so that no database
 * restarts under an upgrade, and it is an operation in progress, so that it cuts off no occ.
 */
#pragma once

#include "workers/record_store.h"

/*
 * Sets `done_r` once all that it has changed are ready, or all of them if they `were_stopped`.
 * Until then a change of one wakes the job.
 */
bool server_update_run(struct job *job, struct record *record, bool were_stopped, bool *done_r);
