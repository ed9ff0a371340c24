/* Choosing the reclaim policy, and ending a grace period. */
#include "lib/model/pool/reclaim.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/suspension.h"
#include "lib/model/pool/namespace.h"

enum reclaim reclaim_decide(json_object *claim, json_object *instance, bool uninstalling)
{
    const char *policy = text_or(json_text(claim, "spec.reclaimPolicy"),
                                 object_annotation(instance, ANNOTATION_POOL_POLICY));

    if (uninstalling || instance_has_foreign_data(instance))
        return RECLAIM_RETAIN;
    if (!policy)
        return RECLAIM_AFTER_GRACE;
    if (!text_equal(policy, "Delete"))
        return RECLAIM_RETAIN;
    /* With the instance its suspension would go, and its backups would be free to start from. */
    return suspension_reason(instance) ? RECLAIM_AFTER_GRACE : RECLAIM_DELETE;
}

enum grace reclaim_after_grace(const struct grace_facts *facts, time_t now)
{
    time_t end;

    if (!instance_grace_ends(facts->instance, &end) || now < end || facts->uninstalling ||
        !namespace_proves_genuine(facts->namespace, facts->instance))
        return GRACE_KEEP;
    bool is_wanted = facts->awaited || suspension_reason(facts->instance);
    return instance_is_due_to_be_erased(facts->instance) && !is_wanted ? GRACE_ERASE : GRACE_EXTEND;
}
