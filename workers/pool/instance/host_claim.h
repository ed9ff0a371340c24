/*
 * Taking hosts for an instance, unless they are somebody else's. All are checked before any is
 * taken, so that an order which is refused keeps nobody from the rest of its names.
 */
#pragma once

#include "workers/pool/instance/instance_run.h"

/*
 * Refuses with HostTaken, or adds the host to the array `claims` unless the instance has it.
 * `own_ingress` is the instance's Ingress or HTTPRoute, or NULL.
 */
bool host_claim_check(struct instance_run *run, const char *host, json_object *own_ingress,
                      json_object *claims);

/* Loses the race if a lock has changed since its check. */
bool host_claim_take(struct instance_run *run, json_object *claims);
