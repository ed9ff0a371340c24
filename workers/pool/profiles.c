/* Finding and confirming the profile and the version map. */
#include "workers/pool/profiles.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/spec.h"
#include "workers/pool/overrides.h"

json_object *profiles_find(struct job *job, json_object *spec)
{
    return store_cached(job, KIND_PROFILE, (struct address){.name = spec_profile_name(spec)});
}

json_object *profiles_version_map(struct job *job)
{
    return store_cached(job, KIND_VERSION_MAP, (struct address){.name = VERSION_MAP});
}

static bool confirm(struct job *job, enum kind kind, const char *name, json_object *cached)
{
    json_object *all = store_list_metadata(job, kind, NULL, "");
    json_object *live = json_find(all, "metadata.name", name);

    return all && (json_equal(json_at(live, "metadata.resourceVersion"),
                              json_at(cached, "metadata.resourceVersion")) ||
                   job_lost_race(job));
}

bool profiles_confirm(struct job *job, json_object *spec, json_object *profile)
{
    return confirm(job, KIND_PROFILE, spec_profile_name(spec), profile);
}

bool profiles_confirm_defaults(struct job *job, json_object *spec, json_object *profile,
                               json_object *map)
{
    if (!profiles_confirm(job, spec, profile) || !confirm(job, KIND_VERSION_MAP, VERSION_MAP, map))
        return false;
    /* One of them may have gone since a pool or claim made the instance. */
    return !object_annotation(job->object, ANNOTATION_TEMPLATE) ||
           (overrides_check_profile(job, spec, profile, &job->error) &&
            overrides_check_version_map(job, map, &job->error));
}
