/*
 * Binding, in two compare-and-swaps: first the claim notes its choice, then the instance notes the
 * claim. The second decides, so of two claims that chose one spare, one chooses again. A tenant
 * can forge the first, so a choice that we find is checked like a new one.
 */
#include <string.h>

#include "lib/base/crypto.h"
#include "lib/base/json_tree.h"
#include "lib/model/binding.h"
#include "lib/model/names.h"
#include "workers/pool/claim.h"
#include "workers/pool/fleet.h"
#include "workers/status.h"

enum { TOKEN_LENGTH = 32 };

static bool read_choice(struct job *job, json_object **instance_r)
{
    struct address choice =
        key_split(job->arena, object_annotation(job->object, ANNOTATION_INSTANCE));

    *instance_r = NULL;
    return !choice.namespace || store_read(job, KIND_INSTANCE, choice, LIVE, instance_r);
}

static bool is_partner(struct job *job, json_object *instance, bool *partner_r)
{
    json_object *namespace = NULL;

    if (binding_holds(instance, job->object) &&
        !fleet_read_namespace(job, instance, CONFIRMED, &namespace))
        return false;
    *partner_r = namespace && namespace_vouches_for(namespace, instance);
    return true;
}

bool claim_find_instance(struct job *job, enum freshness freshness, json_object **instance_r)
{
    bool partner = false;

    json_each (cached,
               store_linked(job, KIND_INSTANCE, LINK_CLAIM, object_key(job->arena, job->object))) {
        *instance_r = cached;
        if ((freshness == LIVE &&
             !store_read(job, KIND_INSTANCE, object_address(cached), LIVE, instance_r)) ||
            !is_partner(job, *instance_r, &partner))
            return false;
        if (partner)
            return true;
    }
    if (!read_choice(job, instance_r) || !is_partner(job, *instance_r, &partner))
        return false;
    if (!partner)
        *instance_r = NULL;
    return true;
}

bool claim_note_choice(struct job *job, const char *instance_key, const char *token)
{
    json_object *edited = json_copy(job->arena, job->object);

    object_set_finalizer(edited, FINALIZER, true);
    object_set_annotation(edited, ANNOTATION_INSTANCE, instance_key);
    object_set_annotation(edited, ANNOTATION_TOKEN, token);
    return store_update(job, KIND_CLAIM, &job->object, edited);
}

bool claim_abandon_choice(struct job *job)
{
    struct address choice =
        key_split(job->arena, object_annotation(job->object, ANNOTATION_INSTANCE));
    json_object *unmade = kind_new_object(job->arena, KIND_INSTANCE, choice);

    object_set_annotation(unmade, ANNOTATION_CLAIM_UID, object_uid(job->object));
    return !choice.namespace || fleet_abandon(job, unmade);
}

/* `basis` is the instance as it is to be, but for the claim. */
static json_object *take(struct job *job, json_object *instance, json_object *basis,
                         const char *token)
{
    bool bound = claim_note_choice(job, object_key(job->arena, instance), token) &&
                 store_update(job, KIND_INSTANCE, &instance,
                              instance_with_claim(job->arena, basis, job->object));
    return bound ? instance : NULL;
}

/* A retained instance that an administrator has offered to this claim. */
static bool find_offer(struct job *job, json_object **offer_r)
{
    *offer_r = NULL;
    json_each (instance,
               store_linked(job, KIND_INSTANCE, LINK_CLAIM, object_key(job->arena, job->object))) {
        bool genuine = false;
        if (instance_is_retained(instance) && !object_is_terminating(instance) &&
            !fleet_is_genuine(job, instance, &genuine))
            return false;
        if (genuine)
            *offer_r = instance;
    }
    return true;
}

/* In the reverse order, which for the cache's is oldest first. */
static json_object *select_pools(struct job *job, json_object *selector, json_object *all)
{
    json_object *pools = json_build(job->arena, "[]");

    for (size_t i = json_count(all); i-- > 0;) {
        json_object *pool = json_element(all, i);
        json_object *spare = instance_with_pool(job->arena, json_build(job->arena, "{}"), pool);
        if (!object_is_terminating(pool) &&
            selector_matches(selector, json_at(spare, "metadata.labels")))
            json_append(pools, pool);
    }
    return pools;
}

/* NULL on failure. */
static json_object *matching_pools(struct job *job)
{
    json_object *selector = json_at(job->object, "spec.poolSelector");
    json_object *pools =
        select_pools(job, selector, selector ? store_linked(job, KIND_POOL, LINK_ALL, "") : NULL);

    if (!selector || json_count(pools) > 0)
        return pools;
    /* A pool applied with its claim may not be cached yet, and a template cannot be added later. */
    json_object *live = store_list(job, KIND_POOL, NULL, "");
    return live ? select_pools(job, selector, live) : NULL;
}

static json_object *spec_over(struct job *job, json_object *pool)
{
    return claim_instance_spec(job->arena, job->object, json_at(pool, "spec.template"));
}

struct candidate {
    json_object *spare, *pool;
    const char *rank; /* the lower, the better */
};

/* Ready ones first. Among equals each claim has an order of its own, so that few collide. */
static const char *rank_of(struct job *job, json_object *spare)
{
    const char *lot = text_format(job->arena, "%s %s", object_uid(job->object), object_uid(spare));
    return text_format(job->arena, "%d%s", !instance_is_ready(spare), digest_text(job->arena, lot));
}

static bool find_spare(struct job *job, json_object *pools, struct candidate *best_r)
{
    *best_r = (struct candidate){0};
    /* No spare uses a tenant's bucket, even if the template's Secret has the same name. */
    if (json_at(job->object, "spec.s3.credentialsSecret"))
        return true;
    json_each (pool, pools) {
        struct error reported_for_a_fresh_one;
        json_object *effective =
            fleet_resolve(job, spec_over(job, pool), &reported_for_a_fresh_one);
        if (!effective)
            continue;
        json_each (spare, store_linked(job, KIND_INSTANCE, LINK_SPARE_OF, object_name(pool))) {
            const char *rank = rank_of(job, spare);
            bool genuine;
            if ((best_r->rank && strcmp(rank, best_r->rank) > 0) ||
                fleet_spare_was_used(job, spare) ||
                text_equal(json_text(spare, "status.phase"), "Failed") ||
                !fleet_spare_fits(job, spare, effective))
                continue;
            if (!fleet_is_genuine(job, spare, &genuine))
                return false;
            if (genuine)
                *best_r = (struct candidate){spare, pool, rank};
        }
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
        namespace_from_pattern(job->arena, pattern_is_shared(pattern) ? NULL : pattern, name),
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
    json_object *created;

    if ((pool && !store_confirm(job, KIND_POOL, pool)) ||
        !fleet_resolve_new(job, spec_over(job, pool), &job->error) ||
        !claim_note_choice(job, object_key(arena, blank), token) ||
        !fleet_create(
            job, instance_with_claim(arena, instance_with_pool(arena, blank, pool), job->object),
            false, &created))
        return NULL;
    if (created)
        return created;
    /* The name is taken. Unless by an earlier write of ours that only now arrived, try another. */
    if (claim_find_instance(job, LIVE, &created) && !created && claim_note_choice(job, NULL, NULL))
        job_lost_race(job);
    return created;
}

json_object *claim_bind(struct job *job)
{
    const char *choice = object_annotation(job->object, ANNOTATION_INSTANCE);
    const char *old_token = object_annotation(job->object, ANNOTATION_TOKEN);
    const char *token = random_text(job->arena, TOKEN_LENGTH);
    json_object *offer;
    struct candidate best;

    if (!find_offer(job, &offer))
        return NULL;
    if (offer) /* with its own token, which is the one on its volume */
        return take(job, offer, offer, text_or(object_annotation(offer, ANNOTATION_TOKEN), token));
    if (object_annotation(job->object, ANNOTATION_HANDED_OVER)) {
        error_set(&job->error, "BindingLost",
                  "its instance %s is gone or no longer its own; restore it, have an administrator "
                  "bind it again, or delete this Nextcloud and make a new one",
                  text_or(choice, ""));
        return NULL;
    }

    json_object *pools = matching_pools(job), *first_pool = json_element(pools, 0);
    if (!pools)
        return NULL;
    if (old_token && text_equal(choice, fresh_key(job, first_pool, old_token)))
        return make_fresh(job, first_pool, old_token);
    if (!claim_abandon_choice(job) || !find_spare(job, pools, &best))
        return NULL;
    if (!best.spare)
        return make_fresh(job, first_pool, token);
    /* The instance keeps the pool's template and reclaim policy for good. */
    if (!store_confirm(job, KIND_POOL, best.pool))
        return NULL;
    return take(job, best.spare, instance_with_pool(job->arena, best.spare, best.pool), token);
}
