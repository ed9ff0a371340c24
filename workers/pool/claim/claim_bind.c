/*
 * Binding, in two compare-and-swaps: first the claim notes its choice, then the instance notes the
 * claim. The second decides, so of two claims that chose one spare, one chooses again. A tenant
 * can forge the first, so a choice that we find is checked like a new one.
 */
#include "workers/pool/claim/claim_bind.h"

#include "lib/base/digest.h"
#include "lib/base/random.h"
#include "lib/kube/selector.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/login_sharing.h"
#include "lib/model/pool/binding.h"
#include "lib/model/pool/namespace.h"
#include "lib/model/pool/pool_template.h"
#include "lib/model/pool/spare_choice.h"
#include "workers/pool/admission.h"
#include "workers/pool/claim/claim_check.h"
#include "workers/pool/claim/claim_choice.h"
#include "workers/pool/claim/claim_find.h"
#include "workers/pool/lifecycle.h"
#include "workers/pool/namespaces.h"
#include "workers/pool/profiles.h"
#include "workers/pool/spares.h"
#include "workers/status.h"

enum { TOKEN_LENGTH = 32 };

#define POOL_RETRY_SECONDS 5.0 /* a change to a pool wakes no claim */

/* `basis` is the instance as it is to be, but for the claim. */
static json_object *take(struct job *job, json_object *instance, json_object *basis,
                         const char *token)
{
    bool bound =
        claim_choice_note(job, object_key(job->arena, instance), token) &&
        store_update(job, KIND_INSTANCE, &instance, binding_assign(job->arena, basis, job->object));
    return bound ? instance : NULL;
}

/* A retained instance that an administrator has offered to this claim. */
static bool collect_offer(struct job *job, json_object *instance, void *offers)
{
    bool genuine = false;

    if (instance_is_retained(instance) && !object_is_terminating(instance) &&
        !namespaces_vouch_for(job, instance, &genuine))
        return false;
    if (genuine)
        json_append(offers, instance);
    return true;
}

static bool collect_matching_pool(struct job *job, json_object *pool, void *pools)
{
    json_object *spare = pool_template_apply(job->arena, json_build(job->arena, "{}"), pool);

    if (!object_is_terminating(pool) && selector_matches(json_at(job->object, "spec.poolSelector"),
                                                         json_at(spare, "metadata.labels")))
        json_append(pools, pool);
    return true;
}

/* Oldest first; NULL on failure. */
static json_object *matching_pools(struct job *job)
{
    json_object *found = json_build(job->arena, "[]"), *pools = json_build(job->arena, "[]");

    if (!json_at(job->object, "spec.poolSelector"))
        return pools;
    if (!store_visit_linked(job, KIND_POOL, LINK_ALL, "", collect_matching_pool, found))
        return NULL;
    /* A pool applied with its claim may not be cached yet, and a template cannot be added later. */
    if (json_count(found) == 0 &&
        !store_visit_listed(job, KIND_POOL, NULL, "", collect_matching_pool, found))
        return NULL;
    for (size_t i = json_count(found); i-- > 0;)
        json_append(pools, json_element(found, i));
    return pools;
}

static json_object *spec_over(struct job *job, json_object *pool)
{
    return binding_instance_spec(job->arena, job->object, json_at(pool, "spec.template"));
}

/* `effective` is NULL for a spec that has been refused. */
static bool check_logins(struct job *job, json_object *pool, json_object *effective,
                         struct error *error)
{
    struct login_layers layers = {effective, spec_over(job, pool),
                                  json_at(pool, "spec.template.spec"),
                                  json_at(job->object, "spec")};

    if (!effective || login_sharing_check_new(&layers, job->config, error))
        return effective;
    job_again_after(job, POOL_RETRY_SECONDS);
    return false;
}

struct candidate {
    json_object *spare, *pool;
};

static bool find_spare(struct job *job, json_object *pools, struct candidate *best_r)
{
    *best_r = (struct candidate){0};
    if (!spare_choice_is_open(job->object))
        return true;
    json_each (pool, pools) {
        struct error reported_for_a_fresh_one;
        json_object *spec = spec_over(job, pool), *spares = json_build(job->arena, "[]");
        json_object *effective = admission_resolve_for_spare(job, spec, profiles_find(job, spec),
                                                             &reported_for_a_fresh_one);
        if (!check_logins(job, pool, effective, &reported_for_a_fresh_one) ||
            !pool_template_check(pool, &reported_for_a_fresh_one))
            continue;
        if (!store_visit_linked(job, KIND_INSTANCE, LINK_SPARE_OF, object_name(pool),
                                spares_collect, spares))
            return false;
        json_each (spare, spares)
            if (spare_choice_prefers(job->object, spare, best_r->spare) &&
                !spares_may_hold_data(job, spare) && spares_can_take(job, spare, effective))
                *best_r = (struct candidate){spare, pool};
    }
    return true;
}

/* Its name follows from the claim's UID and token, so that no tenant can pick one. */
static struct address fresh_address(struct job *job, json_object *pool, const char *token)
{
    const char *pattern = json_text(pool, "spec.instanceNamespacePattern");
    const char *name = instance_name_from_seed(
        job->arena, text_format(job->arena, "%s %s", object_uid(job->object), token));

    return (struct address){
        namespace_from_pattern(job->arena, namespace_pattern_is_shared(pattern) ? NULL : pattern,
                               name),
        name};
}

static const char *fresh_key(struct job *job, json_object *pool, const char *token)
{
    struct address address = fresh_address(job, pool, token);
    return key_join(job->arena, address.namespace, address.name);
}

static json_object *make_fresh(struct job *job, json_object *pool, const char *token)
{
    struct arena *arena = job->arena;
    json_object *blank = kind_new_object(arena, KIND_INSTANCE, fresh_address(job, pool, token));
    json_object *spec = spec_over(job, pool), *created;

    if ((pool && !store_confirm(job, KIND_POOL, pool)) || !pool_template_check(pool, &job->error) ||
        !check_logins(job, pool,
                      admission_resolve_new(job, spec, profiles_find(job, spec), &job->error),
                      &job->error) ||
        !claim_choice_note(job, object_key(arena, blank), token) ||
        !lifecycle_create(
            job, binding_assign(arena, pool_template_apply(arena, blank, pool), job->object), pool,
            false, &created))
        return NULL;
    if (created)
        return created;
    /* The name is taken. Unless by an earlier write of ours that only now arrived, try another. */
    if (claim_find_instance(job, LIVE, &created) && !created && claim_choice_note(job, NULL, NULL))
        job_lost_race(job);
    return created;
}

/* No other instance takes the place of one that the tenant may have used. */
static void report_lost_binding(struct job *job, const char *choice)
{
    json_object *awaited;

    /* With the finalizer, its own end can give that instance a new grace period. */
    if (!claim_find_awaited(job, &awaited) || (awaited && !store_set_finalizer(job, true)))
        return;
    if (awaited)
        error_set(&job->error, REASON_BINDING_LOST,
                  "its instance %s was retained, and is kept while this Nextcloud waits; have an "
                  "administrator annotate that instance with " ANNOTATION_BIND_TO "=%s",
                  choice, object_key(job->arena, job->object));
    else
        error_set(&job->error, REASON_BINDING_LOST,
                  "its instance %s is gone or no longer its own; restore it, have an administrator "
                  "bind it again, or delete this Nextcloud and make a new one",
                  text_or(choice, ""));
}

/* With its own token, which is the one on its volume. */
static json_object *take_offer(struct job *job, json_object *offer, const char *new_token)
{
    const char *token = text_or(object_annotation(offer, ANNOTATION_TOKEN), new_token);
    return claim_check_instance(job, offer) ? take(job, offer, offer, token) : NULL;
}

json_object *claim_bind(struct job *job)
{
    const char *choice = object_annotation(job->object, ANNOTATION_INSTANCE);
    const char *old_token = object_annotation(job->object, ANNOTATION_TOKEN);
    const char *token = random_text(job->arena, TOKEN_LENGTH);
    json_object *offers = json_build(job->arena, "[]");
    struct candidate best;

    if (!store_visit_linked(job, KIND_INSTANCE, LINK_CLAIM, object_key(job->arena, job->object),
                            collect_offer, offers))
        return NULL;
    if (json_count(offers) > 0)
        return take_offer(job, json_element(offers, json_count(offers) - 1), token);
    if (object_annotation(job->object, ANNOTATION_HANDED_OVER)) {
        report_lost_binding(job, choice);
        return NULL;
    }

    json_object *matching = matching_pools(job);
    json_object *pools = matching ? claim_check_pools(job, matching) : NULL;
    json_object *first_pool = json_element(pools, 0);
    if (!pools)
        return NULL;
    if (old_token && text_equal(choice, fresh_key(job, first_pool, old_token)))
        return make_fresh(job, first_pool, old_token);
    if (!claim_choice_abandon(job) || !find_spare(job, pools, &best))
        return NULL;
    if (!best.spare)
        return make_fresh(job, first_pool, token);
    /* The instance keeps the pool's template and reclaim policy for good. */
    if (!store_confirm(job, KIND_POOL, best.pool))
        return NULL;
    return take(job, best.spare, pool_template_apply(job->arena, best.spare, best.pool), token);
}
