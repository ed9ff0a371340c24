/* Making and pruning an instance's parts, each as its role in parts.c says. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Before the record is made, which notes the admin's login. */
bool provision_logins(struct instance_run *run);

/* After the record has said where the data lies, and before the release that needs them. */
bool provision_volumes_and_servers(struct instance_run *run);

bool provision_plain_parts(struct instance_run *run);

/* Only once the instance is Ready without them. */
bool provision_prune(struct instance_run *run);
