/*
 * Lets Nextcloud work with an S3 key that opens only its prefix. The image has no variable for
 * that, and a file from the chart would keep it from filling the config folder, so hooks write one.
 */
#pragma once

#include "lib/base/json.h"

/* Adds to each hook in the chart's `values` after which the image may first run Nextcloud. */
void bucket_hook_add(struct arena *arena, json_object *values);
