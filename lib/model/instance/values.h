/*
 * The values for the official Nextcloud chart. Whatever is in them may restart a pod, so they hold
 * no host, login or setting, and a later release must give the same values for the same input.
 */
#pragma once

#include "lib/kube/object.h"

struct values_input {
    struct address instance;
    json_object *effective;
    json_object *pin;
    json_object *placement;
    const char *credentials; /* a digest that changes when pods must read their Secrets anew */
};

json_object *values_build(struct arena *arena, const struct values_input *input);

/* A release's values with what is added when it is applied, and so is no part of its `digest`. */
json_object *values_for_helm(struct arena *arena, json_object *values, const char *digest);
