/*
 * What the release and configure jobs are to do. It is saved in the record first, and then
 * published as digests in status.desired, which wakes them.
 */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Saves the pin, the placement and the servers' images before anything is made from them. */
bool desired_save_choices(struct instance_run *run);

/* Takes up the release that is due, if it may restart now, and what occ is to set. */
bool desired_update(struct instance_run *run);
