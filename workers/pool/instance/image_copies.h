/* The instance's own copies of the images that its spec names. See lib/model/instance/image.h. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Brings the copies up to date, and describes them in `run->images`. */
bool image_copies_update(struct instance_run *run);

/* Removes those that the spec no longer names. */
bool image_copies_prune(struct instance_run *run);
