/* Choosing the reclaim policy, and ending a grace period. */
#include "lib/model/pool/reclaim.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/namespace.h"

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

enum grace reclaim_after_grace(const struct grace_facts *facts, time_t now)
{
    time_t end;

    if (!instance_grace_ends(facts->instance, &end) || now < end || facts->uninstalling ||
        !namespace_proves_genuine(facts->namespace, facts->instance))
        return GRACE_KEEP;
    return instance_is_due_to_be_erased(facts->instance) && !facts->awaited ? GRACE_ERASE
                                                                            : GRACE_EXTEND;
}
