/* An instance's hosts: their locks, its Ingress and HTTPS. That never names an unlocked host. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Locks the hosts that its Ingress serves, or stops serving. A retained instance serves none. */
bool exposure_guard(struct instance_run *run);

/* It may edit the effective spec. */
bool exposure_decide_https(struct instance_run *run);

/* The hosts of the spec, before anything is made for them. It may take an alias out of that spec.
 */
bool exposure_lock_host(struct instance_run *run);

/* Makes the Ingress as the spec says, and then frees any other host.
 */
bool exposure_open(struct instance_run *run);
