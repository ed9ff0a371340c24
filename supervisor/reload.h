/*
 * The holder of the configuration. It reads the file at the start, on SIGHUP, and when the
 * ConfigMap that the file belongs to has changed. A file that is wrong changes nothing.
 */
#pragma once

#include "supervisor/startup.h"
#include "supervisor/supervisor.h"

/* While it is deferred, a SIGHUP waits instead of ending the process. */
bool reload_defer(bool deferred);

/* Gives the supervisor its `config` and opens the HTTP endpoints, until the arena dies. */
bool reload_start(struct arena *arena, struct supervisor *supervisor, const struct startup *startup,
                  struct error *error);
