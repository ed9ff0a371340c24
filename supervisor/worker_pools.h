/*
 * The pools of workers. Before the loop sleeps, they hand out waiting tasks, and start or dismiss
 * workers to suit. On a standby they only wait. While the supervisor drains they hand out nothing,
 * and end the loop when the last worker has gone.
 */
#pragma once

#include "supervisor/supervisor.h"

/* Workers that are left when the arena dies are killed. */
struct worker_pools *worker_pools_start(struct arena *arena, struct supervisor *supervisor);

/* Kills every worker that has a job, with its children. */
void worker_pools_halt(struct worker_pools *all);

size_t worker_pools_busy(const struct worker_pools *all);

/* Brings the gauges of workers and queues up to date. */
void worker_pools_measure(const struct worker_pools *all);
