/* The scripts that the official image runs around its install, upgrade and start. */
#pragma once

#include "lib/base/json.h"

/* Puts `lines` ahead of all that the hook `name` in the chart's `values` does already. */
void image_hook_prepend(struct arena *arena, json_object *values, const char *name,
                        const char *lines);
