/* Finding a release's Deployment and its running pod, and making helpers in that pod's image. */
#include "contrib/kubectl-nextcloud/export/source_pods.h"

#include "contrib/kubectl-nextcloud/pods/helper_pod.h"
#include "contrib/kubectl-nextcloud/pods/installation.h"
#include "lib/model/api/names.h"

#define CONTAINER "nextcloud"

enum { ALPINE_WWW_DATA = 82 };

static json_object *container_of(json_object *deployment)
{
    return json_find(json_at(deployment, "spec.template.spec.containers"), "name", CONTAINER);
}

json_object *source_pods_find_deployment(struct session *session, struct address release)
{
    json_object *found = session_list(
        session, KIND_DEPLOYMENT, release.namespace,
        text_format(session->arena, "app.kubernetes.io/instance=%s," LABEL_COMPONENT "=app",
                    release.name));

    json_each (deployment, found)
        if (container_of(deployment))
            return deployment;
    if (found)
        error_set(&session->error, NO_REASON,
                  "the namespace %s has no release %s of the Nextcloud chart; see helm list",
                  release.namespace, release.name);
    return NULL;
}

static void copy_members(json_object *to, json_object *from, const char *const *keys)
{
    for (; *keys; keys++)
        if (json_member(from, *keys))
            json_put(to, *keys, json_member(from, *keys));
}

/* With Nextcloud's labels, which network policies go by, but for the one that its Service needs. */
static json_object *build_beside(struct arena *arena, json_object *deployment, const char *part,
                                 const char *image)
{
    json_object *template = json_at(deployment, "spec.template");
    json_object *pod =
        helper_pod_build(arena,
                         (struct address){object_namespace(deployment),
                                          part_name(arena, object_name(deployment), part)},
                         image);

    json_set(
        pod, "metadata.labels",
        json_merge(arena, json_at(template, "metadata.labels"), json_at(pod, "metadata.labels")));
    /* One that a killed run has left would keep the volume from being deleted. */
    json_set(pod, "metadata.ownerReferences",
             json_build(arena, "[{apiVersion: 'apps/v1', kind: 'Deployment', name: %s, uid: %s}]",
                        object_name(deployment), object_uid(deployment)));
    copy_members(json_at(pod, "spec"), json_at(template, "spec"),
                 TEXTS("imagePullSecrets", "nodeSelector", "tolerations", "priorityClassName",
                       "dnsConfig", "dnsPolicy", "hostAliases"));
    return pod;
}

/* As root, the image changes to www-data by itself. */
static void take_owner(struct arena *arena, json_object *context, json_object *deployment)
{
    json_object *container = container_of(deployment);
    json_object *theirs =
        json_merge(arena, json_at(deployment, "spec.template.spec.securityContext"),
                   json_at(container, "securityContext"));

    if (text_matches(json_text(container, "image"), "alpine"))
        copy_members(
            context,
            json_build(arena, "{runAsUser: %d, runAsGroup: %d}", ALPINE_WWW_DATA, ALPINE_WWW_DATA),
            TEXTS("runAsUser", "runAsGroup"));
    if (json_integer(theirs, "runAsUser", 0) > 0)
        copy_members(context, theirs, TEXTS("runAsUser", "runAsGroup"));
    copy_members(context, theirs,
                 TEXTS("fsGroup", "fsGroupChangePolicy", "supplementalGroups", "seLinuxOptions"));
}

json_object *source_pods_build_reader(struct arena *arena, json_object *deployment)
{
    json_object *theirs = container_of(deployment);
    json_object *pod = build_beside(arena, deployment, "export", json_text(theirs, "image"));
    json_object *ours = helper_pod_container(pod);

    copy_members(ours, theirs, TEXTS("imagePullPolicy", "env", "envFrom"));
    json_each (mount, json_at(theirs, "volumeMounts"))
        if (!text_matches(json_text(mount, "mountPath"), "^/tmp/?$"))
            json_append(json_at(ours, "volumeMounts"), mount);
    json_each (volume, json_at(deployment, "spec.template.spec.volumes"))
        json_append(json_at(pod, "spec.volumes"), volume);
    take_owner(arena, json_at(pod, "spec.securityContext"), deployment);
    return pod;
}

static const char *selector_of(struct arena *arena, json_object *deployment)
{
    json_object *terms = json_build(arena, "[]");

    json_each_member (label, json_at(deployment, "spec.selector.matchLabels"))
        json_append(terms, json_string(arena, text_format(arena, "%s=%s", label.key,
                                                          json_spelling(label.value, ""))));
    return json_join(arena, terms, ",");
}

static bool serves(json_object *pod)
{
    json_object *status = json_find(json_at(pod, "status.containerStatuses"), "name", CONTAINER);
    return !object_is_terminating(pod) && json_flag(status, "ready", false);
}

const struct container *source_pods_nextcloud(struct arena *arena, struct session *session,
                                              json_object *deployment)
{
    if (json_integer(deployment, "spec.replicas", 1) == 0)
        return helper_pod_start(arena, session, source_pods_build_reader(arena, deployment));
    struct container *container = arena_alloc(arena, sizeof *container);
    json_object *pods = session_list(session, KIND_POD, object_namespace(deployment),
                                     selector_of(arena, deployment));

    json_each (pod, pods)
        if (serves(pod)) {
            *container = (struct container){session, object_address(pod), CONTAINER};
            return container;
        }
    if (pods)
        error_set(&session->error, NO_REASON,
                  "none of its pods is ready; wait for one, or set its replicas to 0");
    return NULL;
}

const struct container *source_pods_client(struct arena *arena, struct session *session,
                                           json_object *deployment, const char *database)
{
    const char *image =
        json_text(installation_find(session).images,
                  text_equal(database, "mysql") ? "mariadbClient" : "postgresqlClient");

    return helper_pod_start(arena, session, build_beside(arena, deployment, "export-dump", image));
}
