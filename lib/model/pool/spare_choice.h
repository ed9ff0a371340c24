/* Which spare a claim takes, of those that can take its spec (spare_fit.h). */
#pragma once

#include "lib/base/json.h"

/* Whether the claim's own spec leaves any spare to choose. */
bool spare_choice_is_open(json_object *claim);

/* Whether the claim would rather have `spare` than `best`, which is NULL for a fresh instance. */
bool spare_choice_prefers(json_object *claim, json_object *spare, json_object *best);
