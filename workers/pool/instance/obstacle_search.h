/*
 * Asking the API server why a pod does not run, where the pod's status does not say. It asks only
 * while a pod is overdue, and it only explains: a failure to find out is no failure of the job.
 */
#pragma once

#include "lib/model/instance/health.h"
#include "workers/pool/instance/instance_run.h"

/* Completes the rollout's obstacle. No watch tells of these causes, so it asks for another run. */
void obstacle_search(struct instance_run *run, struct rollout *rollout);

/* Adds to the verdict InstallInterrupted what has ended the install, if that can be seen. */
struct verdict obstacle_search_explain_install(struct instance_run *run,
                                               const struct rollout *rollout,
                                               struct verdict verdict);
