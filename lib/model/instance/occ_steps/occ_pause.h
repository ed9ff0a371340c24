/* Ending the pause that a step's backup or a restore has left on. See pause.h. */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

/*
 * Does what `done.pause` asks for, and then lets users in. It does nothing unless the pause may
 * end. After a restore it needs `state`, and the configuration must have been applied.
 */
bool occ_pause_end(struct occ_dialog *dialog);
