/* The instance job's part in backups: status.desiredBackups, for the backup job to go by. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Settings that cannot work are published with their fault, and do not stop the instance. */
bool backup_wishes_publish(struct instance_run *run);
