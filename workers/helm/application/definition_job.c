/* Warning once of the fields that ask for automatic installs. */
#include "workers/helm/application/definition_job.h"

#include "lib/model/api/names.h"
#include "lib/model/application/application.h"
#include "workers/status.h"
#include "workers/store.h"

/* The annotation remembers what was said, so that a restart says nothing. */
bool definition_job(struct job *job)
{
    const char *idle = application_definition_idle_fields(job->arena, job->object);
    json_object *edited = json_copy(job->arena, job->object);
    bool is_news = idle && !text_equal(idle, object_annotation(edited, ANNOTATION_NOT_ACTED_ON));

    object_set_annotation(edited, ANNOTATION_NOT_ACTED_ON, idle);
    if (!store_update(job, KIND_APPLICATION_DEFINITION, &job->object, edited))
        return false;
    if (is_news)
        status_announce(job, "Warning", REASON_NOT_ACTED_ON,
                        text_format(job->arena,
                                    "%s: nothing is installed automatically; create an "
                                    "ApplicationInstallation",
                                    idle));
    return true;
}
