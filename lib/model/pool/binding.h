/*
 * Who owns an instance. Tenants can write any annotation on their claim, and anybody can put a
 * spare's labels on an instance, so trust rests on the instance and on its namespace's marks.
 * Functions that return an object return an edited copy. Predicates take NULL.
 */
#pragma once

#include "lib/kube/object.h"

bool instance_is_spare(json_object *instance);
bool instance_is_assigned(json_object *instance);
bool instance_is_retained(json_object *instance);

/* Whether it is retained until a time, and which. */
bool instance_grace_ends(json_object *instance, time_t *end_r);

/* The same, and not on offer to anybody. */
bool instance_is_due_to_be_erased(json_object *instance);

/* Ready for the spec that it has now. */
bool instance_is_ready(json_object *instance);

/* Its volume carries the mark of a tenant that it is not bound to. */
bool instance_has_foreign_data(json_object *instance);

/* Whether we made the namespace for this very instance. */
bool namespace_is_own(json_object *namespace, json_object *instance);

/* The same, or marked it as the shared one of the instance's pool. */
bool namespace_vouches_for(json_object *namespace, json_object *instance);

/* The namespace that a pool's pattern gives an instance; NULL stands for the default, "*". */
const char *namespace_from_pattern(struct arena *arena, const char *pattern, const char *name);
bool pattern_is_shared(const char *pattern);

/* nc-ADJECTIVE-NOUN-RANDOM, the same for the same seed. */
const char *instance_name_from_seed(struct arena *arena, const char *seed);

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

/* Refuses a pool's template that no instance could carry. `pool` may be NULL. */
bool pool_check_template(json_object *pool, struct error *error);

/* The template that an instance was given, or NULL. */
json_object *instance_template(struct arena *arena, json_object *instance);

/* Refuses a claim's instance without one, whose version and size would come from other layers. */
bool instance_check_template(json_object *instance, struct error *error);

/* A claim's spec as an instance's, over a template that may be NULL. */
json_object *claim_instance_spec(struct arena *arena, json_object *claim, json_object *template);

/* Whether it has the spec that its claim and template give, or the claim job refuses to give it. */
bool instance_follows_claim(json_object *instance, json_object *claim);

/* With the pool's present template, labels and reclaim policy. `pool` may be NULL. */
json_object *instance_with_pool(struct arena *arena, json_object *instance, json_object *pool);

/* Assigned to the claim, and with its spec. */
json_object *instance_with_claim(struct arena *arena, json_object *instance, json_object *claim);

/* Retained, for good if `delete_after` is NULL. It keeps its token: never a spare again. */
json_object *instance_retained(struct arena *arena, json_object *instance,
                               const char *delete_after);

enum reclaim { RECLAIM_DELETE, RECLAIM_RETAIN, RECLAIM_AFTER_GRACE };

/* `uninstalling` says that one of our CRDs is being deleted. */
enum reclaim reclaim_decide(json_object *claim, json_object *instance, bool uninstalling);

enum teardown {
    TEARDOWN_BLOCKED,   /* its claim still exists */
    TEARDOWN_LET_GO,    /* leave everything running */
    TEARDOWN_KEEP_DATA, /* remove the release; keep volumes, their Secrets and the record */
    TEARDOWN_ERASE,
};

struct teardown_facts {
    json_object *instance, *namespace, *claim;
    bool delete_on_cleanup, uninstalling;
    bool may_hold_data; /* whatever its labels say: no pool made it, or its record knows of use */
};

enum teardown teardown_decide(const struct teardown_facts *facts);
