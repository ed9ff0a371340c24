/* The end of a claim: the only place where a reclaim policy is carried out. */
#include "workers/pool/claim/claim_finalize.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/binding.h"
#include "lib/model/pool/reclaim.h"
#include "workers/pool/claim/claim_choice.h"
#include "workers/pool/claim/claim_find.h"
#include "workers/pool/claim/claim_login.h"
#include "workers/pool/lifecycle.h"
#include "workers/pool/uninstall.h"
#include "workers/status.h"

static bool reclaim(struct job *job, json_object *instance)
{
    struct arena *arena = job->arena;
    const char *key = object_key(arena, instance);
    bool uninstalling;

    if (!uninstall_is_under_way(job, &uninstalling))
        return false;
    enum reclaim policy = reclaim_decide(job->object, instance, uninstalling);
    if (policy == RECLAIM_DELETE) {
        if (!lifecycle_erase(job, instance))
            return false;
        status_announce(job, "Normal", REASON_INSTANCE_DELETED,
                        text_format(arena, "deleting the instance %s and its data", key));
        return true;
    }
    if (!(policy == RECLAIM_AFTER_GRACE
              ? lifecycle_retain_for_grace(job, &instance)
              : store_update(job, KIND_INSTANCE, &instance, binding_retain(arena, instance, NULL))))
        return false;
    const char *deadline = object_annotation(instance, ANNOTATION_DELETE_AFTER);
    status_announce(job, "Normal", REASON_INSTANCE_RETAINED,
                    text_format(arena, "retaining the instance %s until %s", key,
                                text_or(deadline, "somebody deletes it")));
    return true;
}

/* Or a second `kubectl replace --force` could find that no time is left. */
static bool stop_waiting(struct job *job)
{
    json_object *awaited;

    if (!object_has_finalizer(job->object, FINALIZER))
        return true;
    return claim_find_awaited(job, &awaited) &&
           (!instance_is_due_to_be_erased(awaited) || lifecycle_retain_for_grace(job, &awaited));
}

bool claim_finalize(struct job *job)
{
    json_object *instance;

    if (!store_reload(job) || !claim_find_instance(job, LIVE, &instance))
        return false;
    struct address choice =
        instance ? object_address(instance)
                 : key_split(job->arena, object_annotation(job->object, ANNOTATION_INSTANCE));
    if (choice.namespace &&
        !((instance ? reclaim(job, instance) : stop_waiting(job) && claim_choice_abandon(job)) &&
          claim_login_remove(job, choice.name)))
        return false;
    return store_set_finalizer(job, false);
}
