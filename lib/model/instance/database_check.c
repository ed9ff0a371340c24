/* Building the Job that looks into a database, and reading its answer. */
#include "lib/model/instance/database_check.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/base/json_tree.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/parts/parts.h"

#define LABEL_JOB_UID "batch.kubernetes.io/controller-uid"

EMBED_FILE(check_template, "conf/database-check.yaml");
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
    json_object *template = embed_read_yaml(arena, check_template);
    json_object *pull_secrets = json_build(arena, "[]");

    json_each (name, json_at(values, "image.pullSecrets"))
        json_append(pull_secrets, json_build(arena, "{name: %p}", name));
    json_object *container = json_merge(
        arena, json_at(template, "container"),
        json_build(arena,
                   "{image: %s, imagePullPolicy: %s, resources: %p,"
                   " command: ['php', '-r', %s, '--', %s], envFrom: [{secretRef: {name: %s}}]}",
                   image_of(arena, json_at(values, "image")),
                   text_or(json_text(values, "image.pullPolicy"), "IfNotPresent"),
                   json_at(values, "resources"), check_script, type, object_name(job)));
    json_object *pod = json_build(
        arena,
        "{metadata: {labels: %p},"
        " spec: {containers: [%p], imagePullSecrets: %p, nodeSelector: %p, tolerations: %p}}",
        json_at(values, "podLabels"), container, pull_secrets, json_at(values, "nodeSelector"),
        json_at(values, "tolerations"));

    object_set_label(pod, "app.kubernetes.io/instance", object_name(instance));
    json_put(job, "spec", json_at(template, "job"));
    json_set(job, "spec.template", json_merge(arena, pod, json_at(job, "spec.template")));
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
