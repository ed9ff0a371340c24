/* What an external database is locked by: one spelling for the several names that a Service has. */
#pragma once

#include "lib/base/json.h"

/* `login` is from reference_values(), and `namespace` the instance's. NULL gives NULL. */
const char *database_identity(struct arena *arena, json_object *login, const char *namespace);
