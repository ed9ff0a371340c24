/* Resolving spec.backups.data for the backup job. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* The settings for the repository at `path`, as backup_settings_publish() gives them. */
bool backup_wishes_resolve(struct instance_run *run, const char *path, json_object **settings_r);

/* Sets status.desiredBackups. Once backups are off, that still says where the earlier ones lie. */
bool backup_wishes_publish(struct instance_run *run);
