/* From pods and digests to a phase. */
#include "lib/model/instance/health.h"

#include "lib/model/api/names.h"
#include "lib/model/pool/binding.h"

static void note_trouble(struct arena *arena, json_object *pod, struct rollout *rollout)
{
    const char *const *lasting = TEXTS("CrashLoopBackOff", "ImagePullBackOff", "ErrImagePull",
                                       "ErrImageNeverPull", "InvalidImageName");
    const char *unscheduled = json_text(object_condition(pod, "PodScheduled"), "message");
    bool is_server =
        text_is_among(object_label(pod, "app.kubernetes.io/component"), TEXTS("database", "redis"));

    if (unscheduled && !rollout->broken)
        rollout->trouble =
            text_format(arena, "pod %s has no node: %s", object_name(pod), unscheduled);
    json_each (container, json_at(pod, "status.containerStatuses")) {
        const char *reason = json_text(container, "state.waiting.reason");
        const char *message = json_text(container, "state.waiting.message");
        if (rollout->broken || !message)
            continue;
        rollout->broken = text_is_among(reason, lasting);
        rollout->lacks_image =
            rollout->broken && !is_server && !text_equal(reason, "CrashLoopBackOff");
        rollout->trouble = text_format(arena, "pod %s is in %s: %s; see kubectl describe and logs",
                                       object_key(arena, pod), text_or(reason, "trouble"),
                                       text_shorten(arena, message, 500));
    }
}

struct rollout rollout_observe(struct arena *arena, json_object *instance, const char *release,
                               json_object *deployment, json_object *pods)
{
    const char *checked = json_text(instance, "status.achieved.pod");
    long wanted = json_integer(deployment, "spec.replicas", 1), running = 0, ready = 0;
    struct rollout rollout = {0};

    json_each (pod, pods) {
        bool is_nextcloud = text_equal(object_label(pod, "app.kubernetes.io/component"), "app");
        /* An evicted pod stays, beside its successor, until somebody deletes it. */
        if (object_is_terminating(pod) ||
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
    rollout.complete =
        text_equal(object_annotation(deployment, ANNOTATION_DIGEST), release) &&
        json_integer(deployment, "status.observedGeneration", 0) >= object_generation(deployment) &&
        json_integer(deployment, "status.replicas", 0) == wanted &&
        json_integer(deployment, "status.updatedReplicas", 0) == wanted &&
        json_integer(deployment, "status.readyReplicas", 0) == wanted && running == wanted &&
        ready == wanted;
    return rollout;
}

static struct verdict from_condition(enum phase phase, json_object *condition)
{
    return (struct verdict){phase, reason_or(condition_reason(condition), REASON_UNKNOWN),
                            text_or(json_text(condition, "message"), "")};
}

/* A job's condition is False once it gives up or keeps failing, and Unknown while it retries. */
static struct verdict awaiting(json_object *condition, struct verdict otherwise)
{
    if (!condition || condition_is_true(condition))
        return otherwise;
    bool failed = text_equal(json_text(condition, "status"), "False");
    return from_condition(failed ? PHASE_FAILED : otherwise.phase, condition);
}

static bool achieved(json_object *instance, json_object *desired, const char *what)
{
    return text_equal(json_text(json_at(instance, "status.achieved"), what),
                      json_text(desired, what));
}

struct verdict instance_verdict(json_object *instance, json_object *desired,
                                const struct rollout *rollout)
{
    if (!json_at(desired, "release"))
        return (struct verdict){rollout->broken ? PHASE_FAILED : PHASE_PROVISIONING,
                                REASON_WAITING_FOR_SERVERS,
                                text_or(rollout->trouble, "its database or Redis is starting")};
    if (!achieved(instance, desired, "release"))
        return awaiting(object_condition(instance, "Released"),
                        (struct verdict){PHASE_PROVISIONING, REASON_WAITING_FOR_RELEASE,
                                         "its Helm release is being applied"});
    if (!rollout->complete)
        return (struct verdict){rollout->broken ? PHASE_FAILED : PHASE_PROVISIONING,
                                rollout->broken ? REASON_POD_FAILING : REASON_WAITING_FOR_PODS,
                                text_or(rollout->trouble, "its pods are starting or stopping")};
    if (!rollout->pod)
        return (struct verdict){PHASE_SUSPENDED, REASON_SUSPENDED,
                                "it has no pods; its data is kept"};
    if (!achieved(instance, desired, "configuration") || !rollout->pod_checked)
        return awaiting(object_condition(instance, "Configured"),
                        (struct verdict){PHASE_CONFIGURING, REASON_WAITING_FOR_CONFIGURATION,
                                         "occ is applying and checking the spec"});
    return (struct verdict){PHASE_READY, REASON_READY, "Nextcloud is installed and configured"};
}

struct verdict claim_verdict(json_object *claim, json_object *instance)
{
    SCOPED_ARENA(arena);
    enum phase phase = phase_of(instance);
    bool sees_spec =
        json_integer(instance, "status.observedGeneration", -1) == object_generation(instance);
    /* Binding a retained instance again may change neither its spec nor its token. */
    bool sees_binding =
        !json_flag(instance, "status.desired.retained", false) &&
        text_equal(json_text(instance, "status.desired.binding"), binding_mark(arena, instance));

    if (sees_spec && phase == PHASE_FAILED)
        return from_condition(phase, object_condition(instance, "Ready"));
    if (!sees_binding && !object_annotation(claim, ANNOTATION_HANDED_OVER))
        return (struct verdict){PHASE_ASSIGNING, REASON_ASSIGNING, "an instance has been chosen"};
    if (!sees_spec || !sees_binding)
        return (struct verdict){PHASE_CONFIGURING, REASON_WAITING_FOR_INSTANCE,
                                "the instance has not seen this spec yet"};
    bool starting = phase == PHASE_PENDING || phase == PHASE_PROVISIONING;
    return from_condition(starting ? PHASE_CONFIGURING : phase,
                          object_condition(instance, "Ready"));
}

bool claim_is_all_but_ready(json_object *claim, json_object *instance)
{
    return claim_verdict(claim, instance).reason == REASON_WAITING_FOR_CONFIGURATION &&
           achieved(instance, json_at(instance, "status.desired"), "configuration") &&
           condition_is_true(object_condition(instance, "Configured"));
}
