/* What a tenant should know about a claim that works, and may not be what they meant. */
#include "workers/pool/claim/claim_warnings.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/binding.h"
#include "lib/model/pool/namespace.h"
#include "workers/status.h"

enum { MOST_NAMED = 8 };

/* "INSTANCE at TIME" for those that earlier claims of this name have left. */
static json_object *due_to_be_erased(struct job *job)
{
    struct arena *arena = job->arena;
    json_object *due = json_build(arena, "[]");
    long count;

    json_each (brief, store_newest(job, KIND_INSTANCE, LINK_FORMER_CLAIM,
                                   object_key(arena, job->object), MOST_NAMED, &count)) {
        const char *key = json_text(brief, "key");
        struct address address = key_split(arena, key);
        json_object *instance = store_cached(job, KIND_INSTANCE, address);
        json_object *namespace =
            store_cached(job, KIND_NAMESPACE, (struct address){.name = address.namespace});
        const char *deadline = object_annotation(instance, ANNOTATION_DELETE_AFTER);
        if (instance_is_due_to_be_erased(instance) && namespace_vouches_for(namespace, instance) &&
            !binding_is_awaited(instance, job->object))
            json_append(due, json_string(arena, text_format(arena, "%s at %s", key, deadline)));
    }
    return due;
}

void claim_warnings_set(struct job *job, json_object *instance, json_object *status)
{
    json_object *due = due_to_be_erased(job);

    status_set_condition(
        job, status, "PoolMatched", binding_missed_pool(instance, job->object) ? "False" : NULL,
        REASON_NO_MATCHING_POOL,
        "its instance comes from no pool that spec.poolSelector matches, so it has no pool's "
        "template, and is retained unless spec.reclaimPolicy says Delete; remove the selector to "
        "accept that, or make a new Nextcloud with one that matches");
    status_set_condition(
        job, status, "RetainedInstance", json_count(due) > 0 ? "True" : NULL,
        REASON_DUE_TO_BE_ERASED,
        text_format(job->arena,
                    "this Nextcloud does not have the data of an earlier one of its name, which is "
                    "due to be erased: the instance %s; to keep it, have an administrator remove "
                    "that instance's annotation " ANNOTATION_DELETE_AFTER,
                    json_join(job->arena, due, ", and ")));
}
