/* From a Deployment and its pods to the state of a rollout. */
#include "lib/model/instance/rollout.h"

#include <string.h>

#include "lib/model/api/names.h"

static void note_waiting(struct arena *arena, json_object *pod, json_object *container,
                         struct rollout *rollout)
{
    const char *const *lasting =
        TEXTS("CrashLoopBackOff", "ImagePullBackOff", "ErrImagePull", "ErrImageNeverPull",
              "InvalidImageName", "ImageInspectError");
    const char *reason = json_text(container, "state.waiting.reason");
    const char *message = json_text(container, "state.waiting.message");
    bool is_server = text_is_among(object_label(pod, LABEL_COMPONENT), TEXTS("database", "redis"));

    if (rollout->broken || !message)
        return;
    rollout->broken = text_is_among(reason, lasting);
    rollout->lacks_image = rollout->broken && !is_server && !text_equal(reason, "CrashLoopBackOff");
    rollout->awaits_registry = text_is_among(reason, TEXTS("ErrImagePull", "ImagePullBackOff")) &&
                               !text_matches(message, "not found|manifest unknown");
    rollout->cannot_start =
        !is_server && (rollout->broken || text_matches(reason, "^Create.*Error$")) ? pod : NULL;
    if (text_equal(reason, "CrashLoopBackOff"))
        message = text_or(json_text(container, "lastState.terminated.message"), message);
    char *line = text_shorten(arena, message, 500);
    text_make_one_line(line);
    rollout->trouble = text_format(arena, "pod %s is in %s: %s; see kubectl describe and logs",
                                   object_key(arena, pod), text_or(reason, "trouble"), line);
}

static void note_trouble(struct arena *arena, json_object *pod, struct rollout *rollout)
{
    const char *unscheduled = json_text(object_condition(pod, "PodScheduled"), "message");

    if (unscheduled && !rollout->broken)
        rollout->trouble =
            text_format(arena, "pod %s has no node: %s", object_name(pod), unscheduled);
    json_each (container, json_at(pod, "status.initContainerStatuses"))
        note_waiting(arena, pod, container, rollout);
    json_each (container, json_at(pod, "status.containerStatuses"))
        note_waiting(arena, pod, container, rollout);
}

struct rollout rollout_observe(struct arena *arena, json_object *instance, const char *release,
                               json_object *deployment, json_object *pods)
{
    const char *checked = json_text(instance, "status.achieved.pod");
    long wanted = json_integer(deployment, "spec.replicas", 1), running = 0, ready = 0;
    const char *refusal = json_text(object_condition(deployment, "ReplicaFailure"), "message");
    struct rollout rollout = {0};

    json_each (pod, pods) {
        bool is_nextcloud = text_equal(object_label(pod, LABEL_COMPONENT), "app");
        /* An evicted pod stays, beside its successor, until somebody deletes it. */
        if (object_is_terminating(pod) ||
            text_is_among(object_label(pod, LABEL_COMPONENT),
                          TEXTS(PART_BACKUP, PART_VOLUME_CHECK)) ||
            text_is_among(json_text(pod, "status.phase"), TEXTS("Failed", "Succeeded")))
            continue;
        note_trouble(arena, pod, &rollout);
        running += is_nextcloud;
        if (!is_nextcloud || !condition_is_true(object_condition(pod, "Ready")))
            continue;
        ready++;
        if (!rollout.pod_checked) {
            rollout.pod = pod;
            rollout.pod_checked = text_equal(object_uid(pod), checked);
        }
    }
    if (refusal && !rollout.trouble)
        rollout.trouble = rollout_describe_refusal(arena, "Nextcloud's pod", refusal);
    rollout.complete =
        text_equal(object_annotation(deployment, ANNOTATION_DIGEST), release) &&
        json_integer(deployment, "status.observedGeneration", 0) >= object_generation(deployment) &&
        json_integer(deployment, "status.replicas", 0) == wanted &&
        json_integer(deployment, "status.updatedReplicas", 0) == wanted &&
        json_integer(deployment, "status.readyReplicas", 0) == wanted && running == wanted &&
        ready == wanted;
    return rollout;
}

const char *rollout_describe_refusal(struct arena *arena, const char *whose, const char *message)
{
    const char *const marker = "is forbidden: ";
    const char *cause = strstr(message, marker);
    /* What comes before has a new pod's name at each try. */
    char *line = text_shorten(arena, cause ? cause + strlen(marker) : message, 600);

    text_make_one_line(line);
    return text_format(arena, "the cluster refuses %s: %s", whose, line);
}
