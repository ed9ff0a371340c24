/* Which fields of a spec a tenant may set. */
#pragma once

#include "lib/base/json.h"

/* Refuses what a tenant's own spec may not say, unless the configuration allows it. */
bool spec_fields_check_tenant(json_object *spec, json_object *config, struct error *error);
