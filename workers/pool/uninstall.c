/* Looking at our own CRDs. */
#include "workers/pool/uninstall.h"

#include "lib/model/api/names.h"

bool uninstall_is_under_way(struct job *job, bool *uninstalling_r)
{
    *uninstalling_r = false;
    array_each (kind, kinds) {
        /* We may have no right to read the CRD of a kind that is newer than our RBAC rules. */
        if (!text_equal(kind->api_version, API_VERSION) ||
            (kind->optional && store_availability(job, (enum kind)(kind - kinds)) != AVAILABLE))
            continue;
        json_object *definition;
        if (!store_read_metadata(job, KIND_CRD,
                                 text_format(job->arena, "%s." API_GROUP, kind->resource),
                                 &definition))
            return false;
        *uninstalling_r |= definition ? object_is_terminating(definition) : !kind->optional;
    }
    return true;
}
