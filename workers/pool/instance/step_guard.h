/*
 * The instance job's part in making an upgrade's step safe: it asks for the backup that the step
 * starts with, and for the rollback if the step fails. Both are for the backup job to carry out.
 */
#pragma once

#include "workers/pool/instance/instance_run.h"

/* Forgets the backup of a step that has ended or been called off, which lets the pause end. */
void step_guard_review(struct instance_run *run);

/* Whether the step that is due has been admitted, and its backup is yet to be taken. */
bool step_guard_awaits_backup(const struct instance_run *run);

/* Holds back a step that is admitted until it has its backup, and calls off one that no longer is.
 */
void step_guard_follow_admission(struct instance_run *run);

/*
 * Notes in the record that the step has failed, if it has. A run that is not `done` also calls off
 * a step that it cannot take, so that users are not kept out for it.
 */
bool step_guard_watch(struct instance_run *run, const struct rollout *rollout, bool done);

/* Upgrading, in place of a verdict that overlooks the backup or the pause. */
struct verdict step_guard_verdict(const struct instance_run *run, const struct rollout *rollout,
                                  struct verdict otherwise);
