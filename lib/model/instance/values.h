/*
 * The values for the official Nextcloud chart. Whatever is in them may restart a pod, so they hold
 * no host, login or setting. A change to how they are built reaches a running instance with its
 * next release (release_plan.h).
 */
#pragma once

#include "lib/kube/object.h"
#include "lib/model/instance/record.h"

struct values_input {
    struct address instance;
    json_object *effective;
    const struct pinned_version *pinned;
    json_object *placement;
    json_object *logins;     /* the values of its Secrets, by purpose */
    const char *credentials; /* a digest that changes when pods must read their Secrets anew */
    struct origin origin;
    bool stays_root;           /* see owner_change_falls_back() */
    struct pod_owner assigned; /* by the cluster, or none */
    const char *object_prefix; /* the record's, or NULL */
};

json_object *values_build(struct arena *arena, const struct values_input *input);
