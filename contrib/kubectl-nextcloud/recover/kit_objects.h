/* What a recovery kit asks of the cluster before its owner can be made. */
#pragma once

#include "contrib/kubectl-nextcloud/pods/bucket.h"

/*
 * Whoever knows a passphrase can seal a kit. So it must be the tenant's own, and --secret must lie
 * where the kit says that its keys were: with the operator, or with the tenant.
 */
bool kit_objects_check(json_object *kit, struct address tenant, const char *secret_namespace,
                       const char *operator_namespace, struct error *error);

/*
 * The kit, with the bucket's present place in those of its layers that name the old one. A tenant
 * keeps the template that it began with, so if its pool has changed or gone since, `pool` is a new
 * one with that template, and `formerPool` the one that it came from. `pool_here` is the pool of
 * that name which this cluster has or will have, or NULL.
 */
json_object *kit_objects_adapt(struct arena *arena, json_object *kit, const struct bucket *bucket,
                               json_object *pool_here);

/* Manifests in the order of their making: namespace, Secrets, images, version map, profile and
 * pools. */
json_object *kit_objects_list(struct arena *arena, json_object *kit, const struct bucket *bucket,
                              const char *operator_namespace);
