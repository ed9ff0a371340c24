/* Remembering which built-in defaults a cluster has replaced by its own. */
#include "workers/pool/overrides.h"

#include "lib/base/text.h"
#include "lib/model/instance/spec.h"
#include "workers/pool/lock.h"

#define LOCK_OVERRIDE "override" /* belongs to nobody */

/* A claim does not hear of the profile in its pool's template. */
enum { SECONDS_BETWEEN_LOOKS = 5 };

static const char *subject_of(struct job *job, enum kind kind, const char *name)
{
    return text_format(job->arena, "%s %s", kinds[kind].kind, name);
}

static bool is_noted(struct job *job, enum kind kind, const char *name)
{
    return store_cached(job, KIND_LOCK,
                        lock_address(job, LOCK_OVERRIDE, subject_of(job, kind, name)));
}

static bool note(struct job *job, enum kind kind, const char *name)
{
    json_object *created;

    return is_noted(job, kind, name) || !store_cached(job, kind, (struct address){.name = name}) ||
           store_create(job, KIND_LOCK, lock_new(job, LOCK_OVERRIDE, subject_of(job, kind, name)),
                        &created);
}

bool overrides_note(struct job *job, json_object *spec)
{
    const char *profile = spec_profile_name(spec);

    return (!spec_profile_is_built_in(profile) || note(job, KIND_PROFILE, profile)) &&
           note(job, KIND_VERSION_MAP, VERSION_MAP);
}

static bool check_never_used(struct job *job, enum kind kind, const char *name, enum reason reason,
                             struct error *error)
{
    if (!is_noted(job, kind, name))
        return true;
    job_again_after(job, SECONDS_BETWEEN_LOOKS);
    return refuse(error, reason,
                  "the %s \"%s\" was in use and is gone; create it again, or create an empty one "
                  "to get the built-in defaults",
                  kinds[kind].kind, name);
}

bool overrides_check_profile(struct job *job, json_object *spec, json_object *profile,
                             struct error *error)
{
    return profile || check_never_used(job, KIND_PROFILE, spec_profile_name(spec),
                                       REASON_PROFILE_NOT_FOUND, error);
}

bool overrides_check_version_map(struct job *job, json_object *map, struct error *error)
{
    return map || check_never_used(job, KIND_VERSION_MAP, VERSION_MAP, REASON_VERSION_MAP_NOT_FOUND,
                                   error);
}
