/* The maintenance tasks, and maintenance mode. */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

/* Switches maintenance mode off, but only if the record says that it is ours. It needs `state`. */
bool occ_maintenance_leave_own_mode(struct occ_dialog *dialog);

/* A task that fails is reported in status.maintenance, and does not fail this. */
bool occ_maintenance_run_tasks(struct occ_dialog *dialog);
