/* People's requests for something to be done once. */
#pragma once

#include "lib/kube/object.h"

/*
 * A request is an annotation whose value a person changes, on an instance or on its claim.
 * `name` is one of the REQUEST_ names. The result is to be stored, and compared with a later one.
 */
json_object *request_read(struct arena *arena, json_object *instance, const char *name);
bool request_is_new(json_object *now, json_object *seen);

/* Copies the claim's under keys of their own, so that an administrator can make requests too. */
void request_pass_down(json_object *claim, json_object *instance);
