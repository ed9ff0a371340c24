/* Carrying out the task in the record of the job's instance, through a Kubernetes Job. */
#pragma once

#include "lib/model/backup/backup_report.h"
#include "lib/model/backup/backup_settings.h"
#include "workers/store.h"

/*
 * Launches it if it can and has not, and reports how it stands. What keeps it from being launched
 * for good is reported as its failure. `record` is whole, and is saved once the Job exists.
 */
bool task_runner_follow(struct job *job, struct record *record,
                        const struct backup_settings *settings, struct backup_report *report_r);

/* Deletes the Job, and last the Secret, which so shows whether there is anything to delete. */
bool task_runner_clear_away(struct job *job);
