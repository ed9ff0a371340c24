/* Finding the instance of a claim. */
#include "workers/pool/claim/claim_find.h"

#include "lib/model/pool/binding.h"
#include "lib/model/pool/namespace.h"
#include "workers/pool/claim/claim_choice.h"
#include "workers/pool/namespaces.h"

static bool is_partner(struct job *job, json_object *instance, bool *partner_r)
{
    json_object *namespace = NULL;

    if (binding_holds(instance, job->object) &&
        !namespaces_read(job, instance, CACHE_OR_LIVE, &namespace))
        return false;
    *partner_r = namespace && namespace_vouches_for(namespace, instance);
    return true;
}

static bool collect_partner(struct job *job, json_object *instance, void *partners)
{
    bool partner;

    if (!is_partner(job, instance, &partner))
        return false;
    if (partner)
        json_append(partners, instance);
    return true;
}

bool claim_find_instance(struct job *job, enum freshness freshness, json_object **instance_r)
{
    json_object *partners = json_build(job->arena, "[]");
    bool partner = true;

    if (!store_visit_linked(job, KIND_INSTANCE, LINK_CLAIM, object_key(job->arena, job->object),
                            collect_partner, partners))
        return false;
    json_each (cached, partners) {
        *instance_r = cached;
        if (freshness == LIVE &&
            !(store_read(job, KIND_INSTANCE, object_address(cached), LIVE, instance_r) &&
              is_partner(job, *instance_r, &partner)))
            return false;
        if (partner)
            return true;
    }
    if (!claim_choice_read(job, instance_r) || !is_partner(job, *instance_r, &partner))
        return false;
    if (!partner)
        *instance_r = NULL;
    return true;
}

bool claim_find_awaited(struct job *job, json_object **instance_r)
{
    if (!claim_choice_read(job, instance_r))
        return false;
    if (!binding_is_awaited(*instance_r, job->object) || object_is_terminating(*instance_r))
        *instance_r = NULL;
    return true;
}
