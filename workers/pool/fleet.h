/* What the pool, claim and instance jobs all need: profiles, and making and ending instances. */
#pragma once

#include "workers/store.h"

/* The profile that a spec names, from the cache; NULL if it is only built in, or missing. */
json_object *fleet_profile(struct job *job, json_object *spec);
json_object *fleet_version_map(struct job *job);

/* Loses the race unless the cache has the latest of those two. */
bool fleet_confirm_defaults(struct job *job, json_object *spec);

/* The same for a profile that has been used already, since the cache may have moved on. */
bool fleet_confirm_profile(struct job *job, json_object *spec, json_object *profile);

/* spec_resolve() with that profile. */
json_object *fleet_resolve(struct job *job, json_object *spec, struct error *error);

/* The same for an instance that is yet to be made, which also needs a version that exists. */
json_object *fleet_resolve_new(struct job *job, json_object *spec, struct error *error);

/* Whether it has had a tenant after all, as one restored from before its handover has. */
bool fleet_spare_was_used(struct job *job, json_object *spare);

/* Whether a spare can take on an effective spec and keep what it has. */
bool fleet_spare_fits(struct job *job, json_object *spare, json_object *effective);

/* Sends an event if the spec lists user_oidc: once, before its generation is first published. */
void fleet_warn_of_reserved_app(struct job *job, json_object *spec);

bool fleet_read_namespace(struct job *job, json_object *instance, enum freshness freshness,
                          json_object **namespace_r);

/* Whether the instance is one that we made, in a namespace that is not being deleted. */
bool fleet_is_genuine(struct job *job, json_object *instance, bool *genuine_r);

/*
 * Makes the instance and its namespace, or finishes doing so. Sets `created_r` to NULL if the name
 * of either belongs to something else.
 */
bool fleet_create(struct job *job, json_object *instance, bool shared_namespace,
                  json_object **created_r);

/* Deletes the namespace that was made for an instance, if the instance itself never was. */
bool fleet_abandon(struct job *job, json_object *instance);

/* Deletes an instance together with its data. */
bool fleet_erase(struct job *job, json_object *instance);

/* Whether one of our CRDs is gone or going, when no deletion is anybody's word about data. */
bool fleet_is_uninstalling(struct job *job, bool *uninstalling_r);
