/*
 * Taking turns. Background work needs one of nextcloud.backups.parallel slots, which are locks.
 * Listing has as many of its own, so that bad settings show even while long backups run. A
 * function that finds that the job's instance has to wait asks for another run.
 */
#pragma once

#include "lib/model/backup/backup_plan.h"
#include "workers/store.h"

/* Both by the cache. */
bool backup_turn_is_held(struct job *job);
bool backup_turn_may_have_come(struct job *job, const struct backup_task *task);

/* For the plan's new task. A backup also lets a cron run end first. */
bool backup_turn_take(struct job *job, const struct backup_plan *plan, bool *may_begin_r);

bool backup_turn_end(struct job *job);
