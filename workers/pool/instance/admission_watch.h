/* What the namespace's admission and quota do to the pods that the rollout says nothing of. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Sets CronHealthy. */
void admission_watch(struct instance_run *run, struct rollout *rollout);
