/* Finding an object of any kind by the API server's discovery. */
#include "workers/helm/engine/live_objects.h"

#include <string.h>

#include "lib/base/text.h"

#define OWNER_NAME "meta.helm.sh/release-name"
#define OWNER_NAMESPACE "meta.helm.sh/release-namespace"

struct live_objects live_objects_of(struct job *job, const struct release *release)
{
    struct arena *arena = job->arena;
    json_object *access =
        json_merge(arena, job->kube->access, json_build(arena, "{actAs: %s}", release->acting_as));

    return (struct live_objects){
        job, release, {job->kube->curl, access, job->kube->free_form}, json_build(arena, "{}")};
}

json_object *live_objects_request(struct live_objects *cluster, enum kube_verb verb,
                                  const char *path, const char *query, json_object *body)
{
    struct job *job = cluster->job;
    json_object *answer =
        kube_request(job->arena, &cluster->kube, verb, text_format(job->arena, "%s%s", path, query),
                     body, &job->error);

    job->kube->unauthorized |= cluster->kube.unauthorized;
    return answer;
}

bool live_objects_find_path(struct live_objects *cluster, json_object *object, const char **path_r)
{
    struct arena *arena = cluster->job->arena;
    const char *version = json_text(object, "apiVersion");
    const char *root = text_format(arena, strchr(version, '/') ? "/apis/%s" : "/api/%s", version);
    const char *namespace =
        text_or(json_text(object, "namespace"), cluster->release->address.namespace);

    if (!json_member(cluster->resources, version)) {
        json_object *answer = live_objects_request(cluster, KUBE_GET, root, "", NULL);
        if (!answer)
            return cluster->job->error.http_status == HTTP_NOT_FOUND;
        json_put(cluster->resources, version, json_at(answer, "resources"));
    }
    json_each (resource, json_member(cluster->resources, version)) {
        const char *plural = json_text(resource, "name");
        if (!text_equal(json_text(resource, "kind"), json_text(object, "kind")) ||
            !text_matches(plural, "^[^/]+$"))
            continue;
        if (json_flag(resource, "namespaced", false))
            root = text_format(arena, "%s/namespaces/%s", root, text_for_url(arena, namespace));
        *path_r = text_format(arena, "%s/%s/%s", root, plural,
                              text_for_url(arena, json_text(object, "name")));
        break;
    }
    return true;
}

bool live_objects_find(struct live_objects *cluster, json_object *object, struct found *found_r)
{
    *found_r = (struct found){text_format(cluster->job->arena, "%s %s", json_text(object, "kind"),
                                          json_text(object, "name"))};
    bool asked =
        live_objects_find_path(cluster, object, &found_r->path) &&
        (!found_r->path ||
         (found_r->live = live_objects_request(cluster, KUBE_GET, found_r->path, "", NULL)) ||
         cluster->job->error.http_status == HTTP_NOT_FOUND);
    return asked || fail_within(&cluster->job->error, "cannot read the %s", found_r->title);
}

json_object *live_objects_marks(const struct live_objects *cluster)
{
    const struct address *release = &cluster->release->address;

    return json_build(cluster->job->arena,
                      "{metadata: {labels: {%s: 'Helm'}, annotations: {%s: %s, %s: %s}}}",
                      "app.kubernetes.io/managed-by", OWNER_NAME, release->name, OWNER_NAMESPACE,
                      release->namespace);
}

bool live_objects_is_marked(const struct live_objects *cluster, json_object *live)
{
    return text_equal(object_annotation(live, OWNER_NAME), cluster->release->address.name) &&
           text_equal(object_annotation(live, OWNER_NAMESPACE),
                      cluster->release->address.namespace);
}

bool live_objects_is_anothers(const struct live_objects *cluster, json_object *live)
{
    return object_annotation(live, OWNER_NAME) && !live_objects_is_marked(cluster, live);
}
