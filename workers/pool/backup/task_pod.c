/* From a Job, its pod and that pod's log to a report. */
#include "workers/pool/backup/task_pod.h"

#include "lib/model/api/names.h"
#include "lib/model/backup/backup_pod.h"
#include "lib/model/backup/task_readiness.h"
#include "lib/model/instance/parts/part.h"
#include "workers/pool/refusal.h"

enum { GLANCE_LINES = 5 };

bool task_pod_read_job(struct job *job, json_object *instance, json_object **batch_job_r)
{
    return store_read(job, KIND_JOB, part_address(job->arena, instance, PART_BACKUP), LIVE,
                      batch_job_r) &&
           store_check_owner(job, KIND_JOB, *batch_job_r, object_name(instance));
}

static json_object *cached_pods(struct job *job, json_object *instance)
{
    return store_linked(job, KIND_POD, LINK_INSTANCE, object_key(job->arena, instance));
}

static json_object *pod_of(json_object *batch_job, json_object *pods)
{
    json_each (pod, pods)
        if (text_equal(object_label(pod, LABEL_JOB_UID), object_uid(batch_job)))
            return pod;
    return NULL;
}

static bool add_log(struct job *job, const struct backup_task *task, json_object *pod, int lines,
                    struct backup_report *report)
{
    const char *log =
        pod ? store_read_log(job, pod, BACKUP_REPORTING_CONTAINER, lines, LOG_OF_THIS_RUN) : "";

    if (log)
        backup_report_read_log(job->arena, task, log, report);
    return log;
}

static struct backup_report judge(struct job *job, const struct backup_task *task,
                                  json_object *batch_job, json_object *pod)
{
    struct backup_report report = backup_report_judge(job->arena, task, batch_job, pod, time(NULL));

    if (!pod && !json_at(batch_job, "status.conditions"))
        report.message = text_or(refusal_of_job(job, batch_job, NULL).message, report.message);
    return report;
}

bool task_pod_report(struct job *job, const struct record *record, json_object *batch_job,
                     struct backup_report *report_r)
{
    const struct backup_task *task = &record->task;
    json_object *pods =
        store_list(job, KIND_POD, object_namespace(batch_job),
                   text_format(job->arena, LABEL_JOB_UID "=%s", object_uid(batch_job)));
    json_object *pod = pod_of(batch_job, pods);

    if (!pods)
        return false;
    *report_r = judge(job, task, batch_job, pod);
    if (report_r->state < TASK_SUCCEEDED &&
        task_readiness_is_in_the_way(record, pod, cached_pods(job, job->object)))
        *report_r = (struct backup_report){
            TASK_FAILED, REASON_INTERRUPTED,
            "Nextcloud's pod has moved to another node, and needs the volume there"};
    if (report_r->state != TASK_SUCCEEDED || add_log(job, task, pod, BACKUP_LOG_LINES, report_r))
        return true;
    *report_r = (struct backup_report){
        TASK_FAILED, REASON_INTERRUPTED,
        text_format(job->arena, "the outcome of its Job is unknown: %s", job->error.text)};
    return job_error_is_reportable(job);
}

struct backup_report task_pod_glance(struct job *job, json_object *instance,
                                     const struct backup_task *task)
{
    json_object *batch_job;

    if (!task->is_launched || !task_pod_read_job(job, instance, &batch_job) ||
        !text_equal(object_annotation(batch_job, ANNOTATION_TASK), task->id))
        return (struct backup_report){0};
    json_object *pod = pod_of(batch_job, cached_pods(job, instance));
    struct backup_report report = judge(job, task, batch_job, pod);

    if (report.state == TASK_STARTING)
        return report;
    return report.state == TASK_RUNNING && add_log(job, task, pod, GLANCE_LINES, &report)
               ? report
               : (struct backup_report){0};
}
