/* Where an instance's data lies, and correcting that while there is none. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* It may delete volume claims that have no volume. */
bool placement_correction_settle(struct instance_run *run);
