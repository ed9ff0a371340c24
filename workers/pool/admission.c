/* Checking a spec against what the cluster has. */
#include "workers/pool/admission.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/helm_values/objections.h"
#include "lib/model/instance/helm_values/values_check.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/pin.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/spec_size.h"
#include "workers/pool/overrides.h"
#include "workers/pool/profiles.h"
#include "workers/record_store.h"
#include "workers/status.h"

bool admission_check_size(struct job *job, json_object *instance, json_object *effective)
{
    struct record record;

    return spec_size_check_growth(effective, NULL, &job->error) ||
           (record_store_read(job, instance, LIVE_FULL, &record) &&
            spec_size_check_growth(effective, &record, &job->error));
}

json_object *admission_resolve_for_spare(struct job *job, json_object *spec, json_object *profile,
                                         struct error *error)
{
    if (!overrides_check_profile(job, spec, profile, error))
        return NULL;
    json_object *effective = spec_resolve(job->arena, spec, profile, error);
    bool possible = effective && spec_size_check_growth(effective, NULL, error) &&
                    objections_allow(values_check(job->arena, effective), NULL, error);

    return possible ? effective : NULL;
}

json_object *admission_resolve_new(struct job *job, json_object *spec, json_object *profile,
                                   struct error *error)
{
    json_object *effective = admission_resolve_for_spare(job, spec, profile, error);
    json_object *map = profiles_version_map(job);
    bool possible = effective && spec_check_own_database(spec, effective, error) &&
                    placement_decide(job->arena, effective, NULL, NULL, error) &&
                    overrides_check_version_map(job, map, error) &&
                    pin_request(job->arena, NULL, json_text(effective, "version"), map, error);

    return possible ? effective : NULL;
}

void admission_warn_of_reserved_app(struct job *job, json_object *spec)
{
    if (apps_name_reserved(spec) &&
        json_integer(job->object, "status.observedGeneration", 0) != object_generation(job->object))
        status_announce(job, "Warning", REASON_RESERVED_APP,
                        APP_OIDC " under spec.apps is left out; use spec.oidc for it");
}

void admission_warn_of_oidc_over_http(struct job *job, json_object *effective)
{
    if (json_flag(effective, "oidc.enabled", false) &&
        text_starts_with(spec_url(job->arena, effective), "http:") &&
        json_integer(job->object, "status.observedGeneration", 0) != object_generation(job->object))
        status_announce(job, "Warning", REASON_PROVIDER_NEEDS_HTTPS,
                        "spec.oidc logs nobody in over plain HTTP; give spec.ingress.tls a "
                        "certificate, or set its external");
}
