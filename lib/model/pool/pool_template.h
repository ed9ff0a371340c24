/* A pool's template. An instance keeps a copy of it in an annotation, for good. */
#pragma once

#include "lib/kube/object.h"

/* Refuses a pool's template that no instance could carry. `pool` may be NULL. */
bool pool_template_check(json_object *pool, struct error *error);

/* The template that an instance was given, or NULL. */
json_object *pool_template_of(struct arena *arena, json_object *instance);

/* Refuses a claim's instance without one, whose version and size would come from other layers. */
bool pool_template_check_copy(json_object *instance, struct error *error);

/* With the pool's present template, labels and reclaim policy. `pool` may be NULL. */
json_object *pool_template_apply(struct arena *arena, json_object *instance, json_object *pool);
