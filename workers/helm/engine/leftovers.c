/* Deleting hooks and objects that helm has lost sight of. */
#include "workers/helm/engine/leftovers.h"

#include "lib/base/log.h"
#include "lib/base/text.h"
#include "lib/model/application/hook.h"
#include "lib/model/application/manifest.h"
#include "workers/helm/engine/live_objects.h"

/* What helm may not even read, it has not made. */
static bool find_if_made(struct live_objects *cluster, json_object *object, struct found *found_r)
{
    return live_objects_find(cluster, object, found_r) ||
           cluster->job->error.http_status == HTTP_FORBIDDEN;
}

/* Helm itself never deletes a CRD or what is marked to be kept. */
static bool remove_found(struct live_objects *cluster, const struct found *found)
{
    if (!found->live || text_equal(json_text(found->live, "kind"), "CustomResourceDefinition") ||
        text_equal(object_annotation(found->live, "helm.sh/resource-policy"), "keep"))
        return true;
    json_object *options = json_build(cluster->job->arena,
                                      "{propagationPolicy: 'Background', preconditions: {uid: %s}}",
                                      object_uid(found->live));
    log_info("deleting the %s, which an unfinished revision has left", found->title);
    return live_objects_request(cluster, KUBE_DELETE, found->path, "", options) ||
           cluster->job->error.http_status == HTTP_NOT_FOUND ||
           fail_within(&cluster->job->error, "cannot delete the %s", found->title);
}

bool leftovers_remove_hooks(struct job *job, const struct release *release, json_object *described)
{
    struct live_objects cluster = live_objects_of(job, release);
    struct found found;

    json_each (hook, json_at(described, "hooks")) {
        if (!hook_is_in_the_way(hook, json_text(described, "info.status")))
            continue;
        json_each (object, manifest_split(job->arena, json_text(hook, "manifest")))
            if (!find_if_made(&cluster, object, &found) ||
                (hook_is_disposable(found.live) && !remove_found(&cluster, &found)))
                return false;
    }
    return true;
}

bool leftovers_remove_strays(struct job *job, const struct release *release, const char *manifest,
                             json_object *successor)
{
    struct live_objects cluster = live_objects_of(job, release);
    struct found found;

    json_each (object, manifest_dropped(job->arena, manifest, json_text(successor, "manifest")))
        if (!find_if_made(&cluster, object, &found) ||
            (live_objects_is_marked(&cluster, found.live) && !remove_found(&cluster, &found)))
            return false;
    return true;
}
