/*
 * Who owns an instance. Tenants can write any annotation on their claim, so trust rests on
 * the instance. Functions that return an object return an edited copy. Predicates take NULL.
 */
#pragma once

#include "lib/kube/object.h"

/* Whether the instance is assigned to this claim: by UID, or after a restore by token. */
bool binding_holds(json_object *instance, json_object *claim);

/*
 * Whether the instance is retained, and the claim waits for it: it names the instance, lies in the
 * namespace that this served, and has its token. That keeps the instance, and does not bind it.
 */
bool binding_is_awaited(json_object *instance, json_object *claim);

/* Whether the claim asks for a pool, and its instance comes from none. */
bool binding_missed_pool(json_object *instance, json_object *claim);

/* What stands for the token in status and on the volume; NULL if it never had a tenant. */
const char *binding_mark(struct arena *arena, json_object *instance);

/* A claim's spec as an instance's, over a template that may be NULL. */
json_object *binding_instance_spec(struct arena *arena, json_object *claim, json_object *template);

/* Whether it has the spec that its claim and template give, or the claim job refuses to give it. */
bool binding_is_in_step(json_object *instance, json_object *claim);

/* Assigned to the claim, and with its spec. */
json_object *binding_assign(struct arena *arena, json_object *instance, json_object *claim);

/* Retained, for good if `delete_after` is NULL. It keeps its token: never a spare again. */
json_object *binding_retain(struct arena *arena, json_object *instance, const char *delete_after);
