/* Reducing a spec's helm.values to what they ask for. */
#pragma once

#include "lib/base/json.h"

/*
 * Edits an effective spec. What says nothing is removed from its values: what is empty, a feature
 * that is off, a placeholder of the chart's, and what the spec's own fields say already. The values
 * for the volume claim, which we make in the chart's place, become spec.persistence.
 */
void values_tidy(struct arena *arena, json_object *effective);

/* Only the part of that which needs no spec, for values by themselves. */
void values_tidy_alone(struct arena *arena, json_object *values);
