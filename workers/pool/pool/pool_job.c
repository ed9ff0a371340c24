/* The pool job: acting on the decisions about the stock. */
#include "workers/pool/pool/pool_job.h"

#include <sys/param.h>

#include "lib/base/random.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/pool/binding.h"
#include "lib/model/pool/namespace.h"
#include "lib/model/pool/pool_template.h"
#include "lib/model/pool/spare.h"
#include "lib/model/pool/stock.h"
#include "workers/pool/lifecycle.h"
#include "workers/pool/namespace_upkeep.h"
#include "workers/pool/namespaces.h"
#include "workers/pool/overrides.h"
#include "workers/pool/pool/pool_logins.h"
#include "workers/pool/pool/pool_status.h"
#include "workers/pool/pool/pool_stock.h"
#include "workers/pool/uninstall.h"
#include "workers/status.h"

enum { MOST_MADE_AT_ONCE = 10 };

static json_object *as_spare(struct job *job, const struct pool_stock *taken, json_object *instance)
{
    json_object *spare = pool_template_apply(job->arena, instance, job->object);

    object_set_annotation(spare, ANNOTATION_DIGEST, taken->digest);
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
static bool sort_out_unfinished(struct job *job, const struct stock *stock, json_object *status)
{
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

    if (!json_at(as_it_is, "creating") || phase_of(job->object) != PHASE_FAILED)
        return status_publish(job, status);
    json_put(as_it_is, "creating", json_at(status, "creating"));
    return status_publish(job, as_it_is);
}

static bool make_spares(struct job *job, const struct pool_stock *taken, json_object *status)
{
    const struct stock *stock = &taken->stock;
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
        json_object *spare = as_spare(job, taken, instance_named(arena, key));
        if (stock->makes_successors)
            object_set_annotation(spare, ANNOTATION_SUCCESSOR, "true");
        if (!lifecycle_create(job, spare, job->object, namespace_pattern_is_shared(pattern),
                              &created))
            return false;
        if (created)
            status_announce(job, "Normal", REASON_SPARE_CREATED,
                            text_format(arena, "made the spare %s", object_key(arena, created)));
    }
    json_put(status, "creating", NULL);
    return true;
}

static bool drop_spares(struct job *job, const struct stock *stock, json_object *status)
{
    for (const struct spare *spare = stock->spares; spare < stock->spares + stock->count; spare++) {
        if (!spare->doomed)
            continue;
        if (!store_delete(job, KIND_INSTANCE, spare->instance))
            return false;
        bool was_broken =
            spare_has_gone_bad(spare->instance) || spare_was_a_failed_try(spare->instance);
        const char *usual_cause = spare->outdated ? "outdated" : "one too many";
        status_announce(job, "Normal", REASON_SPARE_DROPPED,
                        text_format(job->arena, "dropped the spare %s, which was %s",
                                    object_key(job->arena, spare->instance),
                                    was_broken ? "broken" : usual_cause));
        if (spare_was_a_failed_try(spare->instance))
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

static bool act(struct job *job, const struct pool_stock *taken, json_object *status)
{
    const struct stock *stock = &taken->stock;
    json_object *refreshed = stock->to_refresh;

    return sort_out_unfinished(job, stock, status) &&
           (!stock->to_set_aside || set_aside(job, stock->to_set_aside)) &&
           (!refreshed ||
            store_update(job, KIND_INSTANCE, &refreshed, as_spare(job, taken, refreshed))) &&
           drop_spares(job, stock, status) && make_spares(job, taken, status);
}

static bool close_pool(struct job *job)
{
    struct pool_stock taken;
    bool uninstalling;

    if (!store_reload(job) || !uninstall_is_under_way(job, &uninstalling))
        return false;
    if (!uninstalling &&
        !(pool_stock_take(job, LIVE, &taken) && act(job, &taken, status_draft(job))))
        return false;
    return store_set_finalizer(job, false);
}

bool pool_job(struct job *job)
{
    struct pool_stock taken;

    if (object_is_terminating(job->object))
        return close_pool(job);
    if (!store_set_finalizer(job, true) ||
        !overrides_note(job, json_at(job->object, "spec.template.spec")) ||
        !pool_stock_take(job, FROM_CACHE, &taken))
        return false;

    /* The cache may not show what the last run made, so it is only good for doing nothing. */
    bool acting = stock_needs_work(&taken.stock) || json_at(job->object, "status.creating");
    if (acting && !(store_reload(job) && pool_stock_take(job, LIVE, &taken)))
        return false;
    if (object_is_terminating(job->object))
        return close_pool(job);

    json_object *status = status_draft(job);
    bool is_counted = pool_logins_ration(job, &taken, status);
    pool_status_describe(job, &taken.stock, status);
    if (is_counted && (!acting || act(job, &taken, status)) && namespace_upkeep_for_pool(job))
        return status_publish(job, status);
    if (!job_error_is_reportable(job))
        return false;
    status_set_verdict(job, status, status_verdict_of_error(job));
    status_publish(job, status);
    return false;
}
