/* A Secret's data. */
#pragma once

#include "lib/base/json.h"

/* The Secret's value under `key`, decoded; NULL if it is absent or holds a NUL. */
const char *secret_value(struct arena *arena, json_object *secret, const char *key);
