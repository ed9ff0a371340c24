/*
 * The step for spec.theming. It sets only the fields that have changed, and resets only those that
 * it has set, so what an admin chose in Nextcloud for the others stays.
 */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

json_object *step_theming_want(struct arena *arena, const struct occ_wanted_facts *facts);
bool step_theming_apply(struct occ_dialog *dialog, json_object *theming);
