/* The pool job: acting on the stock, and the pool's status. */
#include "workers/pool/pool/pool.h"

#include <sys/param.h>

#include "lib/base/crypto.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/binding.h"
#include "lib/model/pool/namespace.h"
#include "lib/model/pool/pool_template.h"
#include "lib/model/pool/stock.h"
#include "workers/pool/lifecycle.h"
#include "workers/pool/namespaces.h"
#include "workers/pool/overrides.h"
#include "workers/pool/uninstall.h"
#include "workers/status.h"

enum { MOST_MADE_AT_ONCE = 10, MOST_ASSIGNED_LISTED = 100 };

static json_object *as_spare(const struct stock *stock, json_object *instance)
{
    json_object *spare = pool_template_apply(stock->job->arena, instance, stock->job->object);

    object_set_annotation(spare, ANNOTATION_DIGEST, stock->digest);
    return spare;
}

static json_object *instance_named(struct arena *arena, json_object *key)
{
    return kind_new_object(arena, KIND_INSTANCE, key_split(arena, json_text(key, "")));
}

/*
 * A run that failed or was cut off may have made a namespace and not its instance. That namespace
 * serves the next try, so a failure that lasts costs only one. Without a next try it is deleted.
 */
static bool sort_out_unfinished(const struct stock *stock, json_object *status)
{
    struct job *job = stock->job;
    const char *pattern = json_text(job->object, "spec.instanceNamespacePattern");
    json_object *kept = json_build(job->arena, "[]"), *namespace;

    json_each (key, json_at(status, "creating")) {
        json_object *unmade = instance_named(job->arena, key);
        const char *home = namespace_from_pattern(job->arena, pattern, object_name(unmade));
        if (!namespaces_find_unused(job, unmade, &namespace))
            return false;
        if (json_count(kept) < stock->missing && text_equal(object_name(namespace), home))
            json_append(kept, key);
        else if (!store_delete(job, KIND_NAMESPACE, namespace))
            return false;
    }
    json_put(status, "creating", json_count(kept) > 0 ? kept : NULL);
    return true;
}

static json_object *new_keys(struct arena *arena, const char *pattern, size_t count)
{
    json_object *keys = json_build(arena, "[]");

    while (json_count(keys) < count) {
        const char *name = instance_name_from_seed(arena, random_text(arena, 32));
        json_append(
            keys, json_string(arena,
                              key_join(arena, namespace_from_pattern(arena, pattern, name), name)));
    }
    return keys;
}

/* After a failure the rest stands until a try has worked: a new phase would end the back-off. */
static bool write_down_names(struct job *job, json_object *status)
{
    json_object *as_it_is = status_draft(job);

    if (!json_at(as_it_is, "creating") || !text_equal(json_text(as_it_is, "phase"), "Failed"))
        return status_publish(job, status);
    json_put(as_it_is, "creating", json_at(status, "creating"));
    return status_publish(job, as_it_is);
}

static bool make_spares(const struct stock *stock, json_object *status)
{
    struct job *job = stock->job;
    struct arena *arena = job->arena;
    const char *pattern = json_text(job->object, "spec.instanceNamespacePattern");
    json_object *created;

    if (stock->missing == 0)
        return true;
    if (!json_at(status, "creating"))
        json_put(status, "creating",
                 new_keys(arena, pattern, MIN(stock->missing, MOST_MADE_AT_ONCE)));
    if (!write_down_names(job, status))
        return false;
    json_each (key, json_at(status, "creating")) {
        if (!lifecycle_create(job, as_spare(stock, instance_named(arena, key)),
                              namespace_pattern_is_shared(pattern), &created))
            return false;
        if (created)
            status_announce(job, "Normal", REASON_SPARE_CREATED,
                            text_format(arena, "made the spare %s", object_key(arena, created)));
    }
    json_put(status, "creating", NULL);
    return true;
}

static bool drop_spares(const struct stock *stock, json_object *status)
{
    struct job *job = stock->job;

    for (const struct spare *spare = stock->spares; spare < stock->spares + stock->count; spare++) {
        if (!spare->doomed)
            continue;
        if (!store_delete(job, KIND_INSTANCE, spare->instance))
            return false;
        status_announce(job, "Normal", REASON_SPARE_DROPPED,
                        text_format(job->arena, "dropped the spare %s, which was %s",
                                    object_key(job->arena, spare->instance),
                                    spare->outdated ? "outdated" : "one too many"));
        if (condition_has_reason(object_condition(spare->instance, "Ready"),
                                 REASON_INSTALL_INTERRUPTED))
            json_put(status, "replacements",
                     json_build(job->arena, "%ld", json_integer(status, "replacements", 0) + 1));
    }
    return true;
}

static bool set_aside(struct job *job, json_object *instance)
{
    if (!store_update(job, KIND_INSTANCE, &instance, binding_retain(job->arena, instance, NULL)))
        return false;
    status_announce(job, "Warning", REASON_VOLUME_IN_USE,
                    text_format(job->arena,
                                "the spare %s may hold a tenant's data, and is now retained",
                                object_key(job->arena, instance)));
    return true;
}

static bool act(struct stock *stock, json_object *status)
{
    struct job *job = stock->job;
    json_object *refreshed = stock->to_refresh;

    return sort_out_unfinished(stock, status) &&
           (!stock->to_set_aside || set_aside(job, stock->to_set_aside)) &&
           (!refreshed ||
            store_update(job, KIND_INSTANCE, &refreshed, as_spare(stock, refreshed))) &&
           drop_spares(stock, status) && make_spares(stock, status);
}

static json_object *listed(struct arena *arena, struct address instance, const char *phase,
                           bool assigned)
{
    return json_build(arena, "{name: %s, namespace: %s, phase: %s, assigned: %p}", instance.name,
                      instance.namespace, text_or(phase, "Pending"), json_boolean(arena, assigned));
}

static struct verdict judge(const struct stock *stock, long available)
{
    struct arena *arena = stock->job->arena;
    long wanted = json_integer(stock->job->object, "spec.replicas", 0);
    const char *progress = text_format(arena, "%ld of %ld spares are ready", available, wanted);

    if (!stock->effective)
        return (struct verdict){PHASE_FAILED, stock->refusal.reason, stock->refusal.text};
    for (const struct spare *spare = stock->spares; spare < stock->spares + stock->count; spare++) {
        json_object *ready = object_condition(spare->instance, "Ready");
        if (!spare->doomed && phase_of(spare->instance) == PHASE_FAILED)
            return (struct verdict){PHASE_FAILED, condition_reason(ready),
                                    text_format(arena, "the spare %s: %s",
                                                object_name(spare->instance),
                                                json_text(ready, "message"))};
    }
    if (pool_stock_needs_work(stock) || available != wanted || (long)stock->count != wanted)
        return (struct verdict){PHASE_SCALING, REASON_SCALING, progress};
    return (struct verdict){PHASE_READY, REASON_READY, progress};
}

static void describe(const struct stock *stock, json_object *status)
{
    struct job *job = stock->job;
    struct arena *arena = job->arena;
    const char *pool = object_name(job->object);
    json_object *instances = json_build(arena, "[]");
    long available = 0, assigned, serving;

    for (size_t i = 0; i < stock->count; i++) {
        json_object *spare = stock->spares[i].instance;
        json_append(instances,
                    listed(arena, object_address(spare), json_text(spare, "status.phase"), false));
        available += stock->spares[i].ready;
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
    struct verdict verdict = judge(stock, available);
    status_set_verdict(job, status, verdict);
    if (verdict.phase == PHASE_READY)
        json_put(status, "replacements", NULL);
}

static bool close_pool(struct job *job)
{
    struct stock stock;
    bool uninstalling;

    if (!store_reload(job) || !uninstall_is_under_way(job, &uninstalling))
        return false;
    if (!uninstalling && !(pool_stock_take(job, LIVE, &stock) && act(&stock, status_draft(job))))
        return false;
    return store_set_finalizer(job, false);
}

bool pool_job(struct job *job)
{
    struct stock stock;

    if (object_is_terminating(job->object))
        return close_pool(job);
    if (!store_set_finalizer(job, true) ||
        !overrides_note(job, json_at(job->object, "spec.template.spec")) ||
        !pool_stock_take(job, FROM_CACHE, &stock))
        return false;

    /* The cache may not show what the last run made, so it is only good for doing nothing. */
    bool acting = pool_stock_needs_work(&stock) || json_at(job->object, "status.creating");
    if (acting && !(store_reload(job) && pool_stock_take(job, LIVE, &stock)))
        return false;
    if (object_is_terminating(job->object))
        return close_pool(job);

    json_object *status = status_draft(job);
    describe(&stock, status);
    if (!acting || act(&stock, status))
        return status_publish(job, status);
    if (!job_error_is_reportable(job))
        return false;
    status_set_verdict(job, status, verdict_from_error(job));
    status_publish(job, status);
    return false;
}
