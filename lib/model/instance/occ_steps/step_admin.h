/* The step that sets the admin's login, and deletes a generated account that nobody was given. */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

bool step_admin_apply(struct occ_dialog *dialog, json_object *copy);

/*
 * On a spare, makes an account, logs in and deletes it, so that PHP has compiled all that a
 * handover needs. The deletion is for every new instance, since a spare may be taken after a run
 * was cut off.
 */
bool step_admin_rehearse(struct occ_dialog *dialog);
