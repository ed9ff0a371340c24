/* Whether a claim may have the profile that it names, and an instance may get its spec. */
#include "workers/pool/claim/claim_check.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/spec_size.h"
#include "lib/model/pool/binding.h"
#include "lib/model/pool/pool_template.h"
#include "lib/model/pool/profile_access.h"
#include "lib/model/pool/tenant_limits.h"
#include "workers/pool/admission.h"
#include "workers/pool/overrides.h"
#include "workers/pool/profiles.h"

static bool is_granted_by(struct job *job, json_object *given)
{
    return profile_access_is_granted(json_at(job->object, "spec"), given, job->config);
}

/* An instance keeps the profile that it has, so it must not get one that may yet come to be. */
static bool check_profile_is_open(struct job *job)
{
    json_object *spec = json_at(job->object, "spec"), *profile = profiles_find(job, spec);

    return spec_check_profile_exists(spec_profile_name(spec), profile, &job->error) &&
           overrides_check_profile(job, spec, profile, &job->error) &&
           profile_access_check_open(profile, &job->error) && profiles_confirm(job, spec, profile);
}

static bool check_limits(struct job *job, json_object *instance)
{
    struct tenant_limits_facts facts = {json_at(job->object, "spec"), instance,
                                        profiles_version_map(job), job->config};

    return tenant_limits_check(&facts, &job->error);
}

json_object *claim_check_pools(struct job *job, json_object *pools)
{
    json_object *granting = json_build(job->arena, "[]");

    if (!check_limits(job, NULL))
        return NULL;
    json_each (pool, pools)
        if (is_granted_by(job, json_at(pool, "spec.template.spec")))
            json_append(granting, pool);
    bool all_grant = json_count(pools) > 0 ? json_count(granting) == json_count(pools)
                                           : is_granted_by(job, NULL);
    if (all_grant || check_profile_is_open(job))
        return pools;
    return job->error.reason && json_count(granting) > 0 ? granting : NULL;
}

static bool check_profile(struct job *job, json_object *instance, json_object *template)
{
    struct address pool = {.name = object_label(instance, LABEL_POOL)};

    return is_granted_by(job, json_at(instance, "spec")) ||
           is_granted_by(job, json_at(template, "spec")) ||
           is_granted_by(job, json_at(store_cached(job, KIND_POOL, pool), "spec.template.spec")) ||
           check_profile_is_open(job);
}

/* Layers that are too large together may not even fit into the instance. */
static bool check_size(struct job *job, json_object *instance, json_object *template)
{
    json_object *spec = binding_instance_spec(job->arena, job->object, template);
    struct error reported_by_the_instance;

    if (json_equal(spec, json_at(instance, "spec")))
        return true;
    json_object *effective =
        spec_resolve(job->arena, spec, profiles_find(job, spec), &reported_by_the_instance);
    return effective ? admission_check_size(job, instance, effective)
                     : spec_size_check(spec, &job->error);
}

bool claim_check_instance(struct job *job, json_object *instance)
{
    json_object *template = pool_template_of(job->arena, instance);

    return pool_template_check_copy(instance, &job->error) &&
           check_profile(job, instance, template) && check_limits(job, instance) &&
           check_size(job, instance, template);
}
