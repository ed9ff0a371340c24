/*
 * One list and watch for each watched kind, kept going through every failure. They fill the
 * supervisor's cache, and set `contacted`, `synced`, `cut_off` and `failing_watch`. An optional
 * kind that is not available counts as listed, and is asked for again every few seconds.
 */
#pragma once

#include "supervisor/supervisor.h"

/* They stop when the arena dies. */
void watches_start(struct arena *arena, struct supervisor *supervisor);
