/* Values that the chart takes, but that cannot work beside the operator's or beside each other. */
#pragma once

#include "lib/base/json.h"

/* Appends to `objections` (objections.h). */
void values_clashes_find(json_object *effective, json_object *objections);
