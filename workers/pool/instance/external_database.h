/* An external database: its lock, and the look into it that comes before the first install. */
#pragma once

#include "workers/pool/instance/instance_run.h"

bool external_database_lock(struct instance_run *run);

/* Whether the release has to wait for that look. */
bool external_database_needs_check(struct instance_run *run);

/* Starts or judges the look while the release waits for it, and else removes what is left of it. */
bool external_database_check(struct instance_run *run);
