/* Label selectors. */
#pragma once

#include "lib/base/json.h"

/* `selector` has matchLabels and matchExpressions. */
bool selector_matches(json_object *selector, json_object *labels);
