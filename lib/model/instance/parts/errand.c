/* Building an errand's Job, and reading its answer. */
#include "lib/model/instance/parts/errand.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/parts/pod_template.h"

EMBED_FILE(errand_template, "conf/pods/errand.yaml");

json_object *errand_job(struct arena *arena, const struct errand *errand)
{
    json_object *job = part_new(arena, KIND_JOB, errand->instance, errand->part);
    json_object *values = errand->values;
    json_object *surroundings =
        json_merge(arena, values ? pod_template_settings(arena, values) : NULL,
                   json_build(arena, "{instance: %s, component: %s, name: %s, resources: %p}",
                              object_name(errand->instance), errand->part, object_name(job),
                              json_at(values, "resources")));

    json_each_member (setting, errand->runner)
        json_put(surroundings, setting.key, setting.value);
    json_object *pod = pod_template_fill(arena, errand_template, surroundings);
    json_set(pod, "metadata.labels",
             json_merge(arena, json_at(values, "podLabels"), json_at(pod, "metadata.labels")));
    json_put(job, "spec",
             json_build(arena, "{backoffLimit: 0, activeDeadlineSeconds: %d, template: %p}",
                        errand->deadline, pod));
    return job;
}

struct errand_finding errand_finding(struct arena *arena, json_object *job, json_object *pods)
{
    json_object *end = NULL;
    struct error no_answer;

    json_each (pod, pods)
        if (text_equal(object_label(pod, LABEL_JOB_UID), object_uid(job)))
            end = json_at(json_find(json_at(pod, "status.containerStatuses"), "name", "check"),
                          "state.terminated");
    if (!end && !condition_is_true(object_condition(job, "Failed")) &&
        !condition_is_true(object_condition(job, "Complete")))
        return (struct errand_finding){FOUND_NOTHING_YET};

    const char *message = text_or(json_text(end, "message"), "its pod gave no answer");
    json_object *answer = json_parse(arena, message, strlen(message), &no_answer);
    long found = json_integer(answer, "found", -1);
    if (found >= 0)
        return (struct errand_finding){found ? FOUND_USED : FOUND_EMPTY};
    return (struct errand_finding){
        FOUND_UNREACHABLE, text_shorten(arena, text_or(json_text(answer, "error"), message), 400)};
}
