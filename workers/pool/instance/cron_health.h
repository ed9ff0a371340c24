/* The condition CronHealthy, which an instance has while it has pods and cron. */
#pragma once

#include "workers/pool/instance/instance_run.h"

void cron_health_report(struct instance_run *run, const struct rollout *rollout);
