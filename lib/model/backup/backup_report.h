/* What a task's Job has to say, read from its status, its pod's status and the end of its log. */
#pragma once

#include "lib/model/instance/backup_state.h"

enum {
    BACKUP_MOST_SNAPSHOTS = 500, /* that are listed, newest first */
    BACKUP_LOG_LINES = 600,      /* which hold the whole report of a Job that has succeeded */
};

enum task_state { TASK_STARTING, TASK_RUNNING, TASK_SUCCEEDED, TASK_FAILED };

/* All of it is in the arena. */
struct backup_report {
    enum task_state state;
    enum reason reason;       /* of a failure; Interrupted if nobody knows how far it came */
    const char *message;      /* its cause and cure; or what keeps a pod from starting; or NULL */
    bool has_changed_nothing; /* there is proof that a restore failed before it touched the data */

    /* The rest comes from the log. */
    long percent;
    json_object *snapshots; /* as in status.backups; NULL unless the list is whole */
    json_object *contents;  /* {database, objects, volumeBytes} of each, by its id */

    const char *snapshot; /* the id of the backup that it has made */
    long bytes, bytes_added;
    long paused_seconds;
    bool is_exact;

    json_object *applied; /* of a restore: the record's key "applied", as it was in the backup */
};

/*
 * `pod` is the Job's, or NULL. A Job whose pod cannot start counts as failed in good time, and so
 * does one as soon as any container has failed: the caller then deletes it.
 */
struct backup_report backup_report_judge(struct arena *arena, const struct backup_task *task,
                                         json_object *job, json_object *pod, time_t now);

/* From restic's {id, time, tags, bytes} to an entry of status.backups.snapshots, or NULL. */
json_object *backup_report_snapshot(struct arena *arena, json_object *snapshot);

/* Adds what the log says. Success turns into failure if the log lacks the task's result. */
void backup_report_read_log(struct arena *arena, const struct backup_task *task, const char *log,
                            struct backup_report *report);
