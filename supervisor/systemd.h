/* What a Type=notify unit is told. All of it does nothing without $NOTIFY_SOCKET or libsystemd. */
#pragma once

#include "supervisor/supervisor.h"

/* Reports readiness, the status line and the stop, and feeds the watchdog, until the arena dies. */
void systemd_start(struct arena *arena, const struct supervisor *supervisor);

/* Call these around a reload, whatever comes of it. */
void systemd_reloading(const struct supervisor *supervisor);
void systemd_reloaded(const struct supervisor *supervisor);
