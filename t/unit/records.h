/* Records for the tests, written as YAML with each key of the ConfigMap as a tree. */
#pragma once

#include "lib/model/instance/record.h"

/* The ConfigMap of a sound record of today's format, with `keys` laid over it. */
json_object *record_config_map(struct arena *arena, const char *keys);

/* The same, parsed. */
struct record record_with(struct arena *arena, const char *keys);

/* What record_print() stores, in the same form. */
json_object *record_keys(struct arena *arena, const struct record *record);
