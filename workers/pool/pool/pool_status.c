/* Counting and listing a pool's instances. */
#include "workers/pool/pool/pool_status.h"

#include "lib/base/text.h"
#include "lib/model/pool/stock.h"
#include "workers/status.h"

enum { MOST_ASSIGNED_LISTED = 100 };

static json_object *listed(struct arena *arena, struct address instance, const char *phase,
                           bool assigned)
{
    return json_build(arena, "{name: %s, namespace: %s, phase: %s, assigned: %p}", instance.name,
                      instance.namespace, text_or(phase, "Pending"), json_boolean(arena, assigned));
}

void pool_status_describe(struct job *job, const struct stock *stock, json_object *status)
{
    struct arena *arena = job->arena;
    const char *pool = object_name(job->object);
    json_object *instances = json_build(arena, "[]");
    long available = (long)stock->available, assigned, serving;

    for (size_t i = 0; i < stock->count; i++) {
        json_object *spare = stock->spares[i].instance;
        json_append(instances,
                    listed(arena, object_address(spare), json_text(spare, "status.phase"), false));
    }
    store_newest(job, KIND_INSTANCE, LINK_SERVING_OF, pool, 0, &serving);
    json_each (brief, store_newest(job, KIND_INSTANCE, LINK_ASSIGNED_OF, pool, MOST_ASSIGNED_LISTED,
                                   &assigned))
        json_append(instances, listed(arena, key_split(arena, json_text(brief, "key")),
                                      json_text(brief, "phase"), true));

    json_each_member (field,
                      json_build(arena,
                                 "{replicas: %ld, ready: %ld, unassigned: %ld, assigned: %ld,"
                                 " available: %ld, instances: %p}",
                                 json_integer(job->object, "spec.replicas", 0), available + serving,
                                 (long)stock->count, assigned, available, instances))
        json_put(status, field.key, field.value);
    struct verdict verdict = stock_verdict(arena, stock);
    status_set_verdict(job, status, verdict);
    /* While a successor installs, the back-off for interrupted installs has to stand. */
    if (verdict.phase == PHASE_READY && !stock->makes_successors)
        json_put(status, "replacements", NULL);
}
