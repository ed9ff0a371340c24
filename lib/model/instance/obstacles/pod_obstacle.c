/* Reading what the scheduler and the kubelet say of a pod. */
#include "lib/model/instance/obstacles/pod_obstacle.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"

#define RAISE_MEMORY "raise its limits.memory"

/* One container of the pod. */
struct subject {
    struct arena *arena;
    json_object *status;
    const char *name; /* for messages */
    const char *published;
};

const char *pod_obstacle_whose(struct arena *arena, json_object *pod)
{
    const char *component = text_or(object_label(pod, LABEL_COMPONENT), "app");

    if (text_equal(component, "app"))
        return "Nextcloud's pod";
    return text_format(arena, "the %s pod", component);
}

static const char *scheduler_message(json_object *pod)
{
    return json_text(object_condition(pod, "PodScheduled"), "message");
}

bool pod_obstacle_awaits_volume(json_object *pod)
{
    return text_matches(scheduler_message(pod), "unbound immediate PersistentVolumeClaims");
}

/* A taint may name the tenant whose node it is. */
static char *without_taints(struct arena *arena, const char *message)
{
    char *text = text_format(arena, "%s", message), *open, *close;

    while ((open = strstr(text, " {")) && (close = strchr(open, '}')))
        memmove(open, close + 1, strlen(close + 1) + 1);
    return text;
}

static int by_text(const void *one, const void *other)
{
    return strcmp(json_text(*(json_object *const *)one, ""),
                  json_text(*(json_object *const *)other, ""));
}

/* Of "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) had ... . preemption: ...". */
static const char *objections_of_nodes(struct arena *arena, const char *message)
{
    const char *const marker = "nodes are available: ";
    char *text = without_taints(arena, text_format(arena, "%s ", message));
    char *list = strstr(text, marker), *end = list ? strstr(list, ". ") : NULL;
    json_object *objections = json_build(arena, "[]");

    if (!end)
        return text;
    *end = '\0';
    list += strlen(marker);
    for (const char *item; (item = strsep(&list, ","));) {
        item += strspn(item, " 0123456789");
        if (!json_find(objections, "", item))
            json_append(objections, json_string(arena, item));
    }
    json_object_array_sort(objections, by_text);
    return json_join(arena, objections, ", ");
}

static struct obstacle of_scheduling(struct arena *arena, json_object *pod)
{
    const char *message = scheduler_message(pod), *whose = pod_obstacle_whose(arena, pod);

    if (!message || pod_obstacle_awaits_volume(pod))
        return (struct obstacle){0};
    const char *cause = obstacle_quote(arena, objections_of_nodes(arena, message));
    if (text_matches(cause, "^persistentvolumeclaim |VolumeBinding"))
        return (struct obstacle){REASON_VOLUME_NOT_BOUND,
                                 text_format(arena, "%s has no volume: %s", whose, cause)};
    return (struct obstacle){
        REASON_UNSCHEDULABLE,
        text_format(arena,
                    "%s has no node: %s; add a node that fits, or change its resources or "
                    "scheduling",
                    whose, cause)};
}

/* A registry's own words have addresses and request IDs, and differ during the back-off. */
static const char *explain_pull(const char *words)
{
    static const struct {
        const char *pattern, *explanation;
    } causes[] = {
        {"^ErrImageNeverPull", "it is not on the node, and its pullPolicy is Never"},
        {"^InvalidImageName", "that is no valid name (InvalidImageName); correct it"},
        {"^ImageInspectError", "the node cannot read its copy; remove that from the node"},
        {"no space left", "the node's disk is full"},
        {"toomanyrequests|Too Many Requests",
         "the registry limits the number of pulls; wait, or set image.pullSecrets"},
        {"[Uu]nauthorized|access denied|denied: |403 Forbidden|authorization failed",
         "the registry denies access; correct the name, or image.pullSecrets"},
        {"not found|manifest unknown|no match for platform",
         "the registry does not have it; correct the name or the tag"},
        {"x509: |tls: |HTTP response to HTTPS", "the node does not trust the registry's TLS"},
        {"dial tcp|no such host|i/o timeout|deadline exceeded",
         "the node cannot reach the registry; correct the name, or the node's network"},
    };

    array_each (cause, causes)
        if (text_matches(words, cause->pattern))
            return cause->explanation;
    return NULL;
}

static struct obstacle of_image(const struct subject *subject, const char *words)
{
    struct arena *arena = subject->arena;
    const char *image = text_or(json_text(subject->status, "image"), "");
    const char *headline =
        text_format(arena, "the image \"%.300s\" for %s cannot be pulled", image, subject->name);
    const char *cause = explain_pull(words);
    const char *earlier = cause ? NULL : strstr(subject->published, headline);

    return (struct obstacle){
        REASON_IMAGE_PULL_FAILED,
        earlier ? text_format(arena, "%s", earlier)
                : text_format(arena, "%s: %s", headline, text_or(cause, "see the pod's events")),
        true};
}

/* Whether the kubelet was making a container or mounting a volume, these read the same. */
static struct obstacle of_kubelet(struct arena *arena, const char *failure, const char *message,
                                  enum reason otherwise)
{
    static const struct {
        const char *pattern;
        enum reason reason;
        const char *cure;
    } absences[] = {
        {"secret \"[^\"]*\" not found", REASON_SECRET_NOT_FOUND, "create it"},
        {"configmap \"[^\"]*\" not found", REASON_CONFIG_MAP_NOT_FOUND, "create it"},
        {"find key .* in Secret|non-existent secret key", REASON_SECRET_KEY_MISSING, "add the key"},
    };
    const char *said = text_format(arena, "%s: %s", failure, obstacle_quote(arena, message));

    array_each (absence, absences)
        if (text_matches(message, absence->pattern))
            return (struct obstacle){
                absence->reason,
                text_format(arena, "%s; %s in the instance's namespace", said, absence->cure)};
    return (struct obstacle){otherwise, said};
}

static bool ran_out_of_memory(json_object *end)
{
    return text_equal(json_text(end, "reason"), "OOMKilled");
}

static struct obstacle of_crash(const struct subject *subject, bool is_backing_off)
{
    struct arena *arena = subject->arena;
    json_object *ended = json_at(subject->status, "state.terminated");
    json_object *end = ended ? ended : json_at(subject->status, "lastState.terminated");
    const char *headline = text_format(arena, "%s keeps", subject->name);
    const char *last_words = json_text(end, "message");

    if (!is_backing_off && !(end && strstr(subject->published, headline)))
        return ran_out_of_memory(ended)
                   ? (struct obstacle){REASON_OUT_OF_MEMORY,
                                       text_format(arena, "%s ran out of memory; " RAISE_MEMORY,
                                                   subject->name)}
                   : (struct obstacle){0};
    if (ran_out_of_memory(end))
        return (struct obstacle){
            REASON_OUT_OF_MEMORY,
            text_format(arena, "%s running out of memory (OOMKilled); " RAISE_MEMORY, headline),
            true};
    return (struct obstacle){REASON_POD_FAILING,
                             text_format(arena,
                                         "%s failing with exit code %ld, in CrashLoopBackOff: %s",
                                         headline, json_integer(end, "exitCode", 0),
                                         last_words ? obstacle_quote(arena, last_words)
                                                    : "read its log with kubectl logs --previous"),
                             true};
}

static struct obstacle of_container(const struct subject *subject)
{
    struct arena *arena = subject->arena;
    const char *reason = json_text(subject->status, "state.waiting.reason");
    const char *message = text_or(json_text(subject->status, "state.waiting.message"), "");

    if (text_matches(reason, "Image"))
        return of_image(subject, text_format(arena, "%s: %s", reason, message));
    if (text_matches(reason, "^Create.*Error$"))
        return of_kubelet(arena, text_format(arena, "%s cannot be created", subject->name), message,
                          REASON_CONTAINER_NOT_CREATED);
    return of_crash(subject, text_equal(reason, "CrashLoopBackOff"));
}

struct obstacle pod_obstacle_in_status(struct arena *arena, json_object *pod, const char *published)
{
    static const char *const lists[] = {"status.initContainerStatuses", "status.containerStatuses"};
    struct obstacle first = of_scheduling(arena, pod);

    array_each (list, lists) {
        json_each (status, json_at(pod, *list)) {
            if (list == lists && json_integer(status, "state.terminated.exitCode", -1) == 0)
                continue;
            const char *name =
                text_format(arena, "the container %s of %s", text_or(json_text(status, "name"), ""),
                            pod_obstacle_whose(arena, pod));
            struct obstacle found =
                of_container(&(struct subject){arena, status, name, text_or(published, "")});
            if (found.is_lasting)
                return found;
            first = obstacle_or(first, found);
        }
    }
    return first;
}

time_t pod_obstacle_running_since(json_object *pod)
{
    time_t latest = 0, started;

    json_each (status, json_at(pod, "status.containerStatuses")) {
        if (!timestamp_parse(json_text(status, "state.running.startedAt"), &started))
            return 0;
        latest = started > latest ? started : latest;
    }
    return latest;
}

bool pod_obstacle_needs_events(json_object *pod)
{
    return json_text(pod, "spec.nodeName") &&
           text_equal(json_text(pod, "status.phase"), "Pending") &&
           !condition_is_true(object_condition(pod, "PodReadyToStartContainers"));
}

struct obstacle pod_obstacle_in_events(struct arena *arena, json_object *pod, json_object *events)
{
    const char *whose = pod_obstacle_whose(arena, pod);
    const char *sandbox =
        obstacle_latest_event(events, TEXTS("FailedCreatePodSandBox", "NetworkNotReady"));
    const char *mount = obstacle_latest_event(events, TEXTS("FailedMount"));
    const char *attach = obstacle_latest_event(events, TEXTS("FailedAttachVolume"));

    if (obstacle_last_seen(events, TEXTS("SuccessfulAttachVolume")) >
        obstacle_last_seen(events, TEXTS("FailedAttachVolume")))
        attach = NULL;
    /* The pod's conditions may show nothing of its progress until its images have been pulled. */
    if (obstacle_latest_event(events, TEXTS("Pulling", "Pulled")))
        return (struct obstacle){0};
    /* The kubelet attaches, mounts and then makes the sandbox, so the latest step is the news. */
    if (sandbox)
        return of_kubelet(arena, text_format(arena, "the node cannot set up %s", whose), sandbox,
                          REASON_CONTAINER_NOT_CREATED);
    if (attach && (!mount || text_matches(mount, "timed out waiting|deadline exceeded")))
        mount = attach;
    return mount ? of_kubelet(arena, text_format(arena, "%s cannot mount a volume", whose), mount,
                              REASON_VOLUME_NOT_MOUNTED)
                 : (struct obstacle){0};
}
