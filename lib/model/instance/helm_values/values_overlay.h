/* Laying a spec's helm.values over the values that the operator has built. */
#pragma once

#include "lib/base/json.h"

/* `theirs` are tidy (values_tidy.h), and may be NULL. */
json_object *values_overlay(struct arena *arena, json_object *ours, json_object *theirs);
