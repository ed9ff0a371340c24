/* The lock that keeps an external database to one instance. */
#pragma once

#include "workers/pool/instance/instance_run.h"

bool external_database_lock(struct instance_run *run);
