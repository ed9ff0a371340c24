/* Building the Job that looks into a database, and reading its answer. */
#include "lib/model/instance/parts/database_check.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/parts/pod_template.h"

#define LABEL_JOB_UID "batch.kubernetes.io/controller-uid"

enum { DEADLINE_SECONDS = 900 }; /* most of it for pulling the image */

EMBED_FILE(check_template, "conf/pods/database-check.yaml");
EMBED_FILE(check_script, "conf/database-check.php");

/* As the chart joins them. */
static const char *image_of(struct arena *arena, json_object *image)
{
    return text_format(arena, "%s/%s:%s", text_or(json_text(image, "registry"), "docker.io"),
                       json_text(image, "repository"), json_spelling(image, "tag"));
}

json_object *database_check_job(struct arena *arena, json_object *instance, const char *type,
                                json_object *values)
{
    json_object *job = part_new(arena, KIND_JOB, instance, PART_DATABASE_CHECK);
    json_object *pull_secrets = json_build(arena, "[]");

    json_each (name, json_at(values, "image.pullSecrets"))
        json_append(pull_secrets, json_build(arena, "{name: %p}", name));
    json_object *pod = pod_template_fill(
        arena, check_template,
        json_build(arena,
                   "{instance: %s, name: %s, script: %s, type: %s, image: %s, pullPolicy: %s,"
                   " pullSecrets: %p, resources: %p, nodeSelector: %p, tolerations: %p}",
                   object_name(instance), object_name(job), check_script, type,
                   image_of(arena, json_at(values, "image")),
                   text_or(json_text(values, "image.pullPolicy"), "IfNotPresent"), pull_secrets,
                   json_at(values, "resources"), json_at(values, "nodeSelector"),
                   json_at(values, "tolerations")));

    json_set(pod, "metadata.labels",
             json_merge(arena, json_at(values, "podLabels"), json_at(pod, "metadata.labels")));
    json_put(job, "spec",
             json_build(arena, "{backoffLimit: 0, activeDeadlineSeconds: %d, template: %p}",
                        DEADLINE_SECONDS, pod));
    return job;
}

enum database_finding database_check_finding(struct arena *arena, json_object *job,
                                             json_object *pods, const char **cause_r)
{
    json_object *end = NULL;
    struct error no_answer;

    json_each (pod, pods)
        if (text_equal(object_label(pod, LABEL_JOB_UID), object_uid(job)))
            end = json_at(json_find(json_at(pod, "status.containerStatuses"), "name", "check"),
                          "state.terminated");
    if (!end && !condition_is_true(object_condition(job, "Failed")) &&
        !condition_is_true(object_condition(job, "Complete")))
        return DATABASE_PENDING;

    const char *message = text_or(json_text(end, "message"), "its pod gave no answer");
    json_object *answer = json_parse(arena, message, strlen(message), &no_answer);
    long tables = json_integer(answer, "tables", -1);
    *cause_r = text_shorten(arena, text_or(json_text(answer, "error"), message), 400);
    return tables < 0 ? DATABASE_UNREACHABLE : tables ? DATABASE_NOT_EMPTY : DATABASE_EMPTY;
}
