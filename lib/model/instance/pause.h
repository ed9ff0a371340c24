/*
 * The pause, in which Nextcloud answers users and cron as in maintenance mode while occ works as
 * usual. A backup ends its own. After an upgrade's backup or a restore, the configure job does.
 */
#pragma once

#include "lib/model/instance/record.h"

/* Whether the step has its backup and has not ended, so that it can still be rolled back. */
bool pause_guards_step(const struct step_backup *step, const struct occ_done *done);

/* Whether it is on, and neither a step nor a restore needs it any longer. */
bool pause_may_end(const struct step_backup *step, const struct restore *restore,
                   const struct occ_done *done);
