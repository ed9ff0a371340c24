/*
 * What stops the workers of a supervisor that is frozen past its lease.
 *
 * The fence is a timer in the kernel, which the supervisor moves on with each renewal and shares
 * with its workers. If it runs out, each worker kills itself together with its children.
 */
#pragma once

#include "lib/base/arena.h"
#include "lib/base/error.h"

/* Seconds on the fence's clock, which also runs while the machine sleeps. */
double fence_now(void);

/* The supervisor's side. The descriptor dies with the arena; -1 on failure. */
int fence_new(struct arena *arena, struct error *error);
bool fence_move(int fence, double deadline, struct error *error); /* 0 is never */

/* The worker's side: watches it from a thread, so that no blocking job can be in the way. */
bool fence_obey(int fence, struct error *error);
