/* The step for spec.quota. It acts only on a change, so a default that the admin sets stays. */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

json_object *step_quota_want(struct arena *arena, const struct occ_wanted_facts *facts);
bool step_quota_apply(struct occ_dialog *dialog, json_object *size);
