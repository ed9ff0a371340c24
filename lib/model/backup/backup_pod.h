/* The Job that carries out a task beside an instance's data, and the Secret that it reads. */
#pragma once

#include "lib/model/backup/backup_order.h"

#define BACKUP_COMPONENT "backup"           /* of its pod */
#define BACKUP_REPORTING_CONTAINER "restic" /* whose log backup_report.h reads */

enum { BACKUP_DEADLINE_SECONDS = 24 * 3600 };

/* Refuses an instance whose data lies where no Job of ours can read it. */
bool backup_pod_check(json_object *values, bool has_bucket, struct error *error);

/* Both are the part PART_BACKUP, and have the task's id in ANNOTATION_TASK. */
json_object *backup_pod_job(struct arena *arena, const struct backup_order *order);
json_object *backup_pod_secret(struct arena *arena, const struct backup_order *order);
