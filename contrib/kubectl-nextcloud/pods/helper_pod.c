/* The life of a helper pod: replacing a leftover, waiting for it to run, and deleting it. */
#include "contrib/kubectl-nextcloud/pods/helper_pod.h"

#include "contrib/kubectl-nextcloud/follow.h"
#include "lib/base/clock.h"
#include "lib/base/embed.h"
#include "lib/base/text.h"
#include "lib/model/instance/pods/pod_owner.h"

#define LABEL_MANAGED_BY "app.kubernetes.io/managed-by"

enum { START_SECONDS = 300 };

EMBED_FILE(helper_template, "conf/pods/helper.yaml");

struct helper {
    struct container container;
    json_object *pod;
};

json_object *helper_pod_container(json_object *pod)
{
    return json_element(json_at(pod, "spec.containers"), 0);
}

json_object *helper_pod_build(struct arena *arena, struct address address, const char *image)
{
    json_object *pod = json_merge(arena, embed_read_yaml(arena, helper_template),
                                  kind_new_object(arena, KIND_POD, address));

    json_put(helper_pod_container(pod), "image", json_string(arena, image));
    return pod;
}

static json_object *state_of(json_object *pod)
{
    return json_at(json_element(json_at(pod, "status.containerStatuses"), 0), "state");
}

const char *helper_pod_obstacle(struct arena *arena, json_object *pod, bool *is_final_r)
{
    json_object *scheduled = object_condition(pod, "PodScheduled"), *state = state_of(pod);
    const char *reason = json_text(state, "waiting.reason");
    bool has_ended = text_is_among(json_text(pod, "status.phase"), TEXTS("Failed", "Succeeded"));

    *is_final_r = has_ended || text_is_among(reason, TEXTS("ImagePullBackOff", "InvalidImageName",
                                                           "ErrImageNeverPull"));
    if (has_ended)
        return text_or(json_text(pod, "status.message"),
                       text_or(json_text(state, "terminated.message"), "it ended at once"));
    if (text_equal(json_text(scheduled, "status"), "False"))
        return text_or(json_text(scheduled, "message"), "no node takes it");
    if (reason && json_text(state, "waiting.message"))
        return text_format(arena, "%s: %s", reason, json_text(state, "waiting.message"));
    return NULL;
}

static bool sees_start(struct follower *follower)
{
    struct arena *arena = follower->session->arena;
    bool is_final;
    const char *obstacle = helper_pod_obstacle(arena, follower->object, &is_final);

    if (obstacle && !is_final)
        follow_show_step(follower, TONE_BUSY,
                         text_format(arena, "the pod %s waits: %s",
                                     object_key(arena, follower->object), obstacle));
    return is_final || json_at(state_of(follower->object), "running");
}

static bool sees_nothing(struct follower *follower)
{
    return false;
}

/* Follows `*pod` until `expected`; `aim` is for the error. */
static bool await(struct session *session, json_object **pod, bool (*look)(struct follower *),
                  enum ending expected, const char *aim)
{
    struct follower follower = {.session = session,
                                .kind = KIND_POD,
                                .object = *pod,
                                .began = clock_steady(),
                                .deadline = clock_steady() + START_SECONDS,
                                .look = look};
    enum ending ending = follow(&follower);
    const char *key = object_key(session->arena, *pod);

    *pod = follower.object;
    if (ending == expected || ending == FOLLOW_BROKEN)
        return ending == expected;
    if (ending == FOLLOW_STOPPED)
        return fail(&session->error, "interrupted");
    if (ending == FOLLOW_GONE)
        return fail(&session->error, "somebody has deleted the pod %s", key);
    return fail(&session->error, "the pod %s did not %s within %d s; see kubectl describe pod", key,
                aim, START_SECONDS);
}

static bool delete_pod(struct session *session, json_object *pod)
{
    struct arena *arena = session->arena;

    return session_request(session, KUBE_DELETE, kind_path(arena, KIND_POD, object_address(pod)),
                           json_build(arena, "{preconditions: {uid: %s}}", object_uid(pod))) ||
           session_found_nothing(session) || session->error.http_status == HTTP_CONFLICT;
}

static bool remove_leftover(struct session *session, json_object *wanted)
{
    json_object *found = session_get(session, KIND_POD, object_address(wanted));

    if (!found)
        return session_found_nothing(session);
    if (!text_equal(object_label(found, LABEL_MANAGED_BY), object_label(wanted, LABEL_MANAGED_BY)))
        return fail(&session->error, "the pod %s is in the way, and is not the plugin's; delete it",
                    object_key(session->arena, found));
    return delete_pod(session, found) && await(session, &found, sees_nothing, FOLLOW_GONE, "end");
}

static void dismiss(void *resource)
{
    const struct helper *helper = resource;
    struct session *session = helper->container.session;
    struct error outcome = session->error;

    if (!delete_pod(session, helper->pod))
        session_note(session,
                     text_format(session->arena, "Delete the pod %s yourself: %s",
                                 object_key(session->arena, helper->pod), session->error.text));
    session->error = outcome;
}

/* One with more volumes than its /tmp has to be the owner of what it reads. */
static void take_assigned_ids(struct session *session, json_object *pod)
{
    json_object *context = json_at(pod, "spec.securityContext");
    struct pod_owner assigned = pod_owner_assigned(
        session_get(session, KIND_NAMESPACE, (struct address){.name = object_namespace(pod)}));

    if (!assigned.user || json_count(json_at(pod, "spec.volumes")) > 1)
        return;
    json_put(context, "runAsUser", json_build(session->arena, "%ld", assigned.user));
    json_put(context, "runAsGroup", json_build(session->arena, "%ld", assigned.group));
}

const struct container *helper_pod_start(struct arena *arena, struct session *session,
                                         json_object *pod)
{
    struct helper *helper = arena_alloc(arena, sizeof *helper);
    const char *pods = kind_path(arena, KIND_POD, (struct address){object_namespace(pod)});
    bool is_final;

    take_assigned_ids(session, pod);
    follow_catch_signals();
    if (!remove_leftover(session, pod) ||
        !(helper->pod = session_request(session, KUBE_CREATE, pods, pod)))
        return NULL;
    helper->container = (struct container){session, object_address(helper->pod),
                                           json_text(helper_pod_container(helper->pod), "name")};
    arena_keep(arena, helper, dismiss);
    if (!await(session, &helper->pod, sees_start, FOLLOW_DONE, "start"))
        return NULL;
    const char *obstacle = helper_pod_obstacle(arena, helper->pod, &is_final);
    if (!is_final)
        return &helper->container;
    error_set(&session->error, NO_REASON, "the pod %s cannot start: %s", object_key(arena, pod),
              text_or(obstacle, "its image cannot be pulled"));
    return NULL;
}
