/*
 * The two steps that import what the steps before them have gathered in `settings`: many keys for
 * one start of PHP. They have no value of their own.
 */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

bool step_settings_import_apps(struct occ_dialog *dialog, json_object *unused);

/* With the host, which this opens. */
bool step_settings_import_system(struct occ_dialog *dialog, json_object *unused);
