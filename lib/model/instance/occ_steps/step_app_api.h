/*
 * Nextcloud comes with AppAPI switched on. Without a daemon that starts containers for it, that app
 * can do nothing but complain on the admin's page. It is switched off once, unless the spec names
 * it or it has a daemon.
 */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

json_object *step_app_api_want(struct arena *arena, const struct occ_wanted_facts *facts);
const char *step_app_api_digest(const struct occ_dialog *dialog); /* which no reconcile changes */
bool step_app_api_apply(struct occ_dialog *dialog, json_object *is_unwanted);
