/* Taking a host for an instance, unless it is somebody else's. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Refuses with HostTaken. `own_ingress` is the instance's, or NULL. */
bool host_claim_take(struct instance_run *run, const char *host, json_object *own_ingress);
