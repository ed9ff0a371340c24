/* The configure job's part in an upgrade, before and after a step. These need `state`. */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

/* Notes how things stand and checks the apps if a step is due, and drops the note if none is. */
bool occ_upgrade_prepare(struct occ_dialog *dialog);

/* Runs occ upgrade if the image's own run of it was cut off. */
bool occ_upgrade_complete_database(struct occ_dialog *dialog);

/* Brings the apps along. The step is finished once none is left behind, or that is accepted. */
bool occ_upgrade_converge_apps(struct occ_dialog *dialog);
