/* Reading a controller's events. */
#include "workers/pool/refusal.h"

#include <string.h>

#include "lib/model/api/names.h"
#include "lib/model/instance/rollout.h"
#include "workers/store.h"

enum { USUAL_SECONDS = 2 }; /* until a controller has made its pod */

static const char *time_of(json_object *event)
{
    return text_or(json_text(event, "lastTimestamp"), "");
}

const char *refusal_find(struct job *job, json_object *controller, const char *whose)
{
    struct error before = job->error;
    json_object *newest = NULL;

    if (!controller || difftime(time(NULL), object_created(controller)) < USUAL_SECONDS)
        return NULL;
    json_each (event, store_list_events(job, controller, "FailedCreate"))
        if (strcmp(time_of(event), time_of(newest)) >= 0)
            newest = event;
    job->error = before;

    const char *message = json_text(newest, "message");
    return message ? rollout_describe_refusal(job->arena, whose, message) : NULL;
}

const char *refusal_of_job(struct job *job, json_object *batch_job, json_object *pods)
{
    json_each (pod, batch_job ? pods : NULL)
        if (text_equal(object_label(pod, LABEL_JOB_UID), object_uid(batch_job)))
            return NULL;
    return refusal_find(
        job, batch_job,
        text_format(job->arena, "the pod of the Job %s", text_or(object_name(batch_job), "")));
}
