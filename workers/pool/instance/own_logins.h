/*
 * The steps of the instance job that keep its logins its own. A Secret is locked, then noted in the
 * record, then marked, and only then copied, so a run that is cut off anywhere finds the same one.
 */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Before the Secrets are read: chooses from the stocks, and refuses what would be shared anew. */
bool own_logins_choose(struct instance_run *run);

/* Once they are read: looks for them in other instances' copies, and settles the prefix. */
bool own_logins_check(struct instance_run *run);

/* Before the record is saved, and after. */
bool own_logins_take(struct instance_run *run);
bool own_logins_mark(struct instance_run *run);

/* The condition LoginShared stays until `has_rolled_out`, so that its end allows revoking a key. */
void own_logins_report(struct instance_run *run, bool has_rolled_out);
