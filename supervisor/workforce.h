/*
 * The pools of workers. Before the loop sleeps, they hand out waiting tasks, and start or dismiss
 * workers to suit. While the supervisor drains they hand out nothing, and end the loop when the
 * last worker has gone.
 */
#pragma once

#include "supervisor/supervisor.h"

/* Workers that are left when the arena dies are killed. */
void workforce_start(struct arena *arena, struct supervisor *supervisor);
