/* Reading a controller's events, which alone say why it has no pod, and our own failures. */
#include "workers/pool/refusal.h"

#include <string.h>

#include "lib/model/api/names.h"
#include "workers/store.h"

#define QUOTA_RETRY_SECONDS 10.0

enum { USUAL_SECONDS = 2 }; /* until a controller has made its pod */

static const char *time_of(json_object *event)
{
    return text_or(json_text(event, "lastTimestamp"), "");
}

struct obstacle refusal_find(struct job *job, json_object *controller, const char *whose)
{
    struct error before = job->error;
    json_object *newest = NULL;

    if (!controller || difftime(time(NULL), object_created(controller)) < USUAL_SECONDS)
        return (struct obstacle){0};
    json_each (event, store_list_events(job, controller, "FailedCreate"))
        if (strcmp(time_of(event), time_of(newest)) >= 0)
            newest = event;
    job->error = before;

    return obstacle_of_refusal(job->arena, whose, json_text(newest, "message"));
}

struct obstacle refusal_of_job(struct job *job, json_object *batch_job, json_object *pods)
{
    json_each (pod, batch_job ? pods : NULL)
        if (text_equal(object_label(pod, LABEL_JOB_UID), object_uid(batch_job)))
            return (struct obstacle){0};
    return refusal_find(
        job, batch_job,
        text_format(job->arena, "the pod of the Job %s", text_or(object_name(batch_job), "")));
}

void refusal_recognise_quota(struct job *job)
{
    const char *text = job->error.text, *quota = obstacle_explain_quota(job->arena, text);

    if (job->error.reason || job->error.http_status != HTTP_FORBIDDEN || !quota)
        return;
    const char *attempt = text_copy(job->arena, text, strcspn(text, ":"));
    error_set(&job->error, REASON_QUOTA_EXCEEDED, "%s: %s", attempt, quota);
    job_again_after(job, QUOTA_RETRY_SECONDS);
}
