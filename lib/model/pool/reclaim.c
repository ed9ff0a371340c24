/* Choosing the reclaim policy. */
#include "lib/model/pool/reclaim.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"

enum reclaim reclaim_decide(json_object *claim, json_object *instance, bool uninstalling)
{
    const char *policy = text_or(json_text(claim, "spec.reclaimPolicy"),
                                 object_annotation(instance, ANNOTATION_POOL_POLICY));

    if (uninstalling || instance_has_foreign_data(instance))
        return RECLAIM_RETAIN;
    if (!policy)
        return RECLAIM_AFTER_GRACE;
    return text_equal(policy, "Delete") ? RECLAIM_DELETE : RECLAIM_RETAIN;
}
