/* Who may have a host. Readers take NULL, and an HTTPRoute wherever they take an Ingress. */
#pragma once

#include "lib/kube/object.h"

/* The namespace that speaks for an instance: its Nextcloud's, else its own. */
const char *host_tenant_of(struct arena *arena, json_object *instance);

/* All that an effective spec serves: its host, and then its aliases. Empty without a host. */
json_object *host_list(struct arena *arena, json_object *effective);

/* The same of one of our Ingresses, and the first of these. */
json_object *host_list_of_ingress(struct arena *arena, json_object *ingress);
const char *host_of_ingress(json_object *ingress);

bool host_is_named_by(const char *host, json_object *ingress);

/* Edits an effective spec so that it does not serve this alias. */
void host_drop_alias(json_object *effective, const char *alias);

/*
 * Whether another's Ingress keeps an instance from a host. `own` and `url` are the instance's
 * Ingress and status.url.
 */
bool host_is_served_by(const char *host, json_object *ingress, json_object *own, const char *url);

/* A host's lock with no holder, which only `tenant` may take before `until`. An edited copy. */
json_object *host_lock_reserved(struct arena *arena, json_object *lock, const char *tenant,
                                time_t until);

/* When a reservation ends; 0 for a lock that is held, or whose time cannot be read. */
time_t host_reserved_until(json_object *lock);

bool host_lock_is_open_to(json_object *lock, const char *tenant, time_t now);
