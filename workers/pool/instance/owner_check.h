/* The look of lib/model/instance/pods/owner_change.h, for a release that is due. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* If the release has to wait, the condition RestartPending says why. */
bool owner_check_run(struct instance_run *run, bool *has_passed_r);
