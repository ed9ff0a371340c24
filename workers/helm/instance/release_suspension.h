/* What the release job does in place of Helm, while the host has an instance suspended. */
#pragma once

#include "workers/job.h"

/*
 * Stops Nextcloud's pods and cron, and keeps them stopped. The next run of Helm undoes that. Sets
 * `lets_step_end_r` if the job is to go on as usual, because an upgrade's step has to end first.
 */
bool release_suspension_run(struct job *job, bool *lets_step_end_r);
