/* The instance job's part in spec.restoreFrom: whose backups it may read, and whether they fit. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Sets status.desiredSource, from which the backup job takes the repository. */
bool origin_source_publish(struct instance_run *run);

/* Lets the first restore go on once its snapshot is found, and the instance can take it. */
bool origin_source_approve(struct instance_run *run);
