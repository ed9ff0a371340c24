/* What a recovery kit asks of the cluster before its owner can be made. */
#pragma once

#include "contrib/kubectl-nextcloud/pods/bucket.h"

/*
 * The kit, with the bucket's present place in those of its layers that name the old one. A tenant
 * keeps the template that it began with, so if its pool has changed or gone since, `pool` is a new
 * one with that template, and `formerPool` the one that it came from.
 */
json_object *kit_objects_adapt(struct arena *arena, json_object *kit, const struct bucket *bucket);

/* Manifests in the order of their making: namespace, Secrets, version map, profile and pools. */
json_object *kit_objects_list(struct arena *arena, json_object *kit, const struct bucket *bucket,
                              const char *operator_namespace);
