/* What a NextcloudInstance says of itself. Predicates take NULL. */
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

/* nc-ADJECTIVE-NOUN-RANDOM, the same for the same seed. */
const char *instance_name_from_seed(struct arena *arena, const char *seed);
