/* The step that sets the admin's login, and deletes a generated account that nobody was given. */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

bool step_admin_apply(struct occ_dialog *dialog, json_object *copy);

/* Has the web server compile what a login needs, unless the generated admin is to be replaced. */
bool step_admin_warm_up(struct occ_dialog *dialog);
