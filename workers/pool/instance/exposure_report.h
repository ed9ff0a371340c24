/* Keeping the condition Exposed, from the cache alone. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* For an instance whose Ingress or HTTPRoute is as its spec says. */
bool exposure_report(struct instance_run *run);
