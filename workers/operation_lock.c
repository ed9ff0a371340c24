/* The operation in progress, as a lock. */
#include "workers/operation_lock.h"

bool operation_lock_blocks(struct job *job, const struct record *record, const char *asker)
{
    time_t now = time(NULL);
    bool blocks = operation_blocks(&record->operation, asker, now);

    if (blocks)
        job_again_after(job, difftime(record->operation.deadline, now));
    return blocks;
}

bool operation_lock_take(struct job *job, struct record *record, struct operation operation)
{
    if (operation_lock_blocks(job, record, operation.holder))
        return fail(&job->error, "%s %s", operation.name,
                    operation_describe_wait(job->arena, &record->operation));
    if (operation_blocks(&record->operation, NULL, time(NULL)))
        return true;
    record->operation = operation;
    return record_store_save(job, record);
}

bool operation_lock_free(struct job *job, struct record *record, const char *holder)
{
    if (!operation_is_unfinished(&record->operation, holder))
        return true;
    record->operation = (struct operation){0};
    return record_store_save(job, record);
}
