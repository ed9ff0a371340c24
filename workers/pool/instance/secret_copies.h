/* The instance's own copies of the Secrets that its spec names. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Once the release is decided, since the copies that pods read change only with it. */
bool secret_copies_write(struct instance_run *run);

/* {PURPOSE: {secret: NAME, digest: DIGEST}} */
json_object *secret_copies_describe(struct instance_run *run);

/* Removes those that the spec no longer names. */
bool secret_copies_prune(struct instance_run *run);
