/* /metrics, /healthz and /readyz. The loop itself answers, so a loop that is stuck does not. */
#pragma once

#include "supervisor/supervisor.h"

/* They listen nowhere yet, and die with the arena. */
struct endpoints *endpoints_new(struct arena *arena, struct supervisor *supervisor);

/* Moves them to a value of http.listen. After a failure they are where they were. */
bool endpoints_listen(struct endpoints *endpoints, const char *address, struct error *error);
