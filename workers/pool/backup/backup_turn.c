/* The slots for background work on repositories. */
#include "workers/pool/backup/backup_turn.h"

#include "lib/base/random.h"
#include "lib/base/text.h"
#include "workers/pool/lock.h"
#include "workers/workload.h"

#define CRON_POLL 2.0
#define SLOT_POLL 10.0 /* at most; with many waiting, a free slot is found far sooner */

static long count_slots(const struct job *job)
{
    return json_integer(job->config, "nextcloud.backups.parallel", 1);
}

static const char *slot_type(const struct backup_task *task)
{
    return task->kind == TASK_LIST ? LOCK_LISTING_SLOT : LOCK_BACKUP_SLOT;
}

static void wait_for_slot(struct job *job)
{
    job_again_after(job, 1 + random_fraction() * SLOT_POLL);
}

bool backup_turn_is_held(struct job *job)
{
    return json_count(lock_list_held(job, LOCK_BACKUP_SLOT)) +
               json_count(lock_list_held(job, LOCK_LISTING_SLOT)) >
           0;
}

bool backup_turn_may_have_come(struct job *job, const struct backup_task *task)
{
    for (long slot = 0; slot < count_slots(job); slot++)
        if (!store_cached(job, KIND_LOCK,
                          lock_address(job, slot_type(task), text_format(job->arena, "%ld", slot))))
            return true;
    wait_for_slot(job);
    return false;
}

bool backup_turn_take(struct job *job, const struct backup_plan *plan, bool *may_begin_r)
{
    const struct backup_task *task = &plan->record.task;
    bool cron_runs = false;

    if (task->kind == TASK_BACKUP && task->cause != CAUSE_RESTORE &&
        !workload_has_cron_run(job, &cron_runs))
        return false;
    *may_begin_r = !cron_runs;
    if (cron_runs)
        job_again_after(job, CRON_POLL);
    if (cron_runs || !plan->takes_turn)
        return true;
    if (!lock_take_slot(job, slot_type(task), count_slots(job), may_begin_r))
        return false;
    if (!*may_begin_r)
        wait_for_slot(job);
    return true;
}

bool backup_turn_end(struct job *job)
{
    return lock_free(job, LOCK_BACKUP_SLOT, NULL) && lock_free(job, LOCK_LISTING_SLOT, NULL);
}
