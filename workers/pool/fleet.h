/* What the pool, claim and instance jobs all need: profiles, and making and ending instances. */
#pragma once

#include "workers/store.h"

/* The profile that a spec names, from the cache; NULL if it is only built in, or missing. */
json_object *fleet_profile(struct job *job, json_object *spec);
json_object *fleet_version_map(struct job *job);

/* For an instance's first pass. Loses the race unless the cache has the latest of those two. */
bool fleet_confirm_defaults(struct job *job, json_object *spec);

/* The same for a profile that has been used already, since the cache may have moved on. */
bool fleet_confirm_profile(struct job *job, json_object *spec, json_object *profile);

/* spec_check_growth() for an instance that exists. It reads the record only past a limit. */
bool fleet_check_size(struct job *job, json_object *instance, json_object *effective);

/* spec_resolve() for a spare that is to take on the spec. `profile` is fleet_profile()'s. */
json_object *fleet_resolve_for_spare(struct job *job, json_object *spec, json_object *profile,
                                     struct error *error);

/* The same for an instance that is yet to be made, which also needs a version that exists. */
json_object *fleet_resolve_new(struct job *job, json_object *spec, json_object *profile,
                               struct error *error);

/* spare_may_hold_data() with its record. */
bool fleet_spare_was_used(struct job *job, json_object *spare);

/* Whether a spare can take on an effective spec and keep what it has. */
bool fleet_spare_fits(struct job *job, json_object *spare, json_object *effective);

/* Sends an event if the spec lists user_oidc: once, before its generation is first published. */
void fleet_warn_of_reserved_app(struct job *job, json_object *spec);

bool fleet_read_namespace(struct job *job, json_object *instance, enum freshness freshness,
                          json_object **namespace_r);

/* Whether the instance is one that we made, in a namespace that is not being deleted. */
bool fleet_is_genuine(struct job *job, json_object *instance, bool *genuine_r);

/* Adds an instance to the array in its context, if it is a spare and genuine. */
store_visitor fleet_collect_spare;

/*
 * Makes the instance and its namespace, or finishes doing so. Sets `created_r` to NULL if the name
 * of either belongs to something else.
 */
bool fleet_create(struct job *job, json_object *instance, bool shared_namespace,
                  json_object **created_r);

/* The namespace that was made for an instance, if the instance itself never was; else NULL. */
bool fleet_find_unused_namespace(struct job *job, json_object *instance, json_object **namespace_r);

/* Retains an instance for a whole grace period from now, unless it has longer already. */
bool fleet_retain_for_grace(struct job *job, json_object **instance);

/* Deletes an instance together with its data. */
bool fleet_erase(struct job *job, json_object *instance);

/* Whether one of our CRDs is gone or going, when no deletion is anybody's word about data. */
bool fleet_is_uninstalling(struct job *job, bool *uninstalling_r);
