/*
 * Which fields of a spec a tenant may set. A field is closed until a row opens it: one of the table
 * in spec_fields.c, or the `opens` of the occ step that reads it.
 *
 * A row's path leads through arrays, and has * for the keys of a map.
 */
#pragma once

#include "lib/base/json.h"

/* Refuses what a claim's own spec may not say. */
bool spec_fields_check_tenant(json_object *spec, json_object *config, struct error *error);

/*
 * All rows as one tree, shaped like a spec. A leaf is true, or for a field that is the host's, the
 * name that nextcloud.tenants.allow must list.
 */
json_object *spec_fields_tree(struct arena *arena);
