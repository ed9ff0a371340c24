/*
 * An instance's `status.inventory`: {kind, name} of each object in its Helm release. The Deployment
 * is left out, since the release job knows that one by its digest.
 */
#pragma once

#include "lib/model/api/kind.h"

json_object *release_inventory_of(struct arena *arena, const char *instance, const char *manifest);

/*
 * The kind as which an entry is watched and brought back. KIND_COUNT for what must not be made a
 * second time: a volume claim would be empty, as might a StatefulSet's, and a Job would run again.
 */
enum kind release_inventory_kind(json_object *entry);

bool release_inventory_is_volume(json_object *entry);

/* The one of `objects` with the entry's kind and name, or NULL. */
json_object *release_inventory_find(json_object *objects, json_object *entry);
