/*
 * A prefix that a Secret names belongs to one instance, and so does all below it. The look into the
 * bucket cannot tell that of two instances that start together, or of a prefix within another.
 */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Before status.objectPrefix is set, which permits erasing there. */
bool prefix_lock_take(struct instance_run *run);
