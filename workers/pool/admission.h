/* Whether an instance may be given a spec. */
#pragma once

#include "workers/store.h"

/* spec_size_check_growth() for an instance that exists. It reads the record only past a limit. */
bool admission_check_size(struct job *job, json_object *instance, json_object *effective);

/* spec_resolve() for a spare that is to take on the spec. `profile` is profiles_find()'s. */
json_object *admission_resolve_for_spare(struct job *job, json_object *spec, json_object *profile,
                                         struct error *error);

/* The same for an instance that is yet to be made, which also needs a version that exists. */
json_object *admission_resolve_new(struct job *job, json_object *spec, json_object *profile,
                                   struct error *error);

/* Sends an event if the spec lists user_oidc: once, before its generation is first published. */
void admission_warn_of_reserved_app(struct job *job, json_object *spec);

/* Once for each spec of the job's instance. */
void admission_warn_of_oidc_over_http(struct job *job, json_object *effective);
