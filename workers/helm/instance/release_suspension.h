/* What the release job does in place of Helm, while the host has an instance suspended. */
#pragma once

#include "workers/job.h"

/* Stops Nextcloud's pods and cron, and keeps them stopped. The next run of Helm undoes that. */
bool release_suspension_run(struct job *job);
