/*
 * What the release and configure jobs are to do. It is saved in the record first, and then
 * published as digests in status.desired, which wakes them.
 */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Plans the release. Saves the pin, the placement and the images before anything is made of them.
 */
bool desired_plan(struct instance_run *run);

/* Takes up the release that is due, if it may restart now, and what occ is to set. */
bool desired_update(struct instance_run *run);

/* Sets status.changes, for kubectl nextcloud rollout status. Only after desired_update(). */
void desired_report_changes(struct instance_run *run, enum phase phase);
