/* Label selectors. */
#pragma once

#include "lib/base/json.h"

/* `selector` has matchLabels and matchExpressions. */
bool selector_matches(json_object *selector, json_object *labels);

/* The same selector as the API server's labelSelector parameter, and kubectl's -l, take it. */
const char *selector_print(struct arena *arena, json_object *selector);
