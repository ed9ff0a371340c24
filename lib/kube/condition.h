/* One condition of a status. All readers take NULL. */
#pragma once

#include "lib/base/json.h"

bool condition_is_true(json_object *condition);
enum reason condition_reason(json_object *condition);
bool condition_has_reason(json_object *condition, enum reason reason);
