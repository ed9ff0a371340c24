/* The slots and halts of lib/model/instance/restart.h, which are locks in the operator's namespace.
 */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* For a release that is due. If it has to wait, the condition RestartPending says for what. */
bool restart_slots_admit(struct instance_run *run);

/* Frees the instance's slot once its restart is over, and halts a change that broke it. */
bool restart_slots_settle(struct instance_run *run, const struct verdict *health,
                          const struct rollout *rollout);
