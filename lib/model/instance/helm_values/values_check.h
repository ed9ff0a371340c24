/* Finding all of a spec's helm.values that cannot take effect. */
#pragma once

#include "lib/base/json.h"

/* The objections (objections.h) to the values of an effective spec, which are tidy. */
json_object *values_check(struct arena *arena, json_object *effective);
