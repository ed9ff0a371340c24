/* Looking at our own CRDs. */
#include "workers/pool/uninstall.h"

#include "lib/model/api/names.h"

bool uninstall_is_under_way(struct job *job, bool *uninstalling_r)
{
    struct arena *arena = job->arena;

    *uninstalling_r = false;
    array_each (kind, kinds) {
        /* We may have no right to read the CRD of a kind that is newer than our RBAC rules. */
        if (!text_equal(kind->api_version, API_VERSION) ||
            (kind->optional && store_availability(job, (enum kind)(kind - kinds)) != AVAILABLE))
            continue;
        /* As a list of one, which spares us the schema. */
        const char *path =
            text_format(arena, "%s?fieldSelector=metadata.name%%3D%s." API_GROUP,
                        kind_path(arena, KIND_CRD, (struct address){0}), kind->resource);
        json_object *list =
            kube_request(arena, job->kube, KUBE_LIST_METADATA, path, NULL, &job->error);
        if (!list)
            return fail_within(&job->error, "cannot read the CRD of %s", kind->kind);
        json_object *definition = json_element(json_at(list, "items"), 0);
        *uninstalling_r |= definition ? object_is_terminating(definition) : !kind->optional;
    }
    return true;
}
