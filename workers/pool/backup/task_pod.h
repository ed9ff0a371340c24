/* Reading how a task's Job and its pod are doing. */
#pragma once

#include "lib/model/backup/backup_report.h"
#include "workers/record_store.h"

/* Live: the Job of the instance's present or last task, or NULL. */
bool task_pod_read_job(struct job *job, json_object *instance, json_object **batch_job_r);

/* Live, and with the log of one that has succeeded. */
bool task_pod_report(struct job *job, const struct record *record, json_object *batch_job,
                     struct backup_report *report_r);

/* Only for show, so it never fails: the percentage, and what keeps the pod from starting. */
struct backup_report task_pod_glance(struct job *job, json_object *instance,
                                     const struct backup_task *task);
