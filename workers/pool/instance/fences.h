/* Keeping an instance's NetworkPolicies as network_policy.h builds them. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/*
 * Before the servers that they close. If the cluster takes none, only an instance whose spec asks
 * for one is refused. Any other goes on, with the condition NetworkOpen.
 */
bool fences_keep(struct instance_run *run);
