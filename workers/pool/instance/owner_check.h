/* The look of lib/model/instance/pods/owner_change.h, for a release that is due. */
#pragma once

#include "workers/pool/instance/instance_run.h"

enum owner_verdict {
    OWNER_FITS,
    OWNER_STAYS_ROOT, /* the release may go on, if it is built so */
    OWNER_WAITS,      /* the condition RestartPending says why */
};

/* A restore never waits. */
bool owner_check_run(struct instance_run *run, enum owner_verdict *verdict_r);
