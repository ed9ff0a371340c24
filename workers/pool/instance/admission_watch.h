/* What the namespace's admission and quota do to the pods that the rollout says nothing of. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Gives the rollout the refusal of a server's or an errand's pod, and sets CronHealthy. */
void admission_watch(struct instance_run *run, struct rollout *rollout);
