/*
 * The chart's metrics exporter. By itself it would log in as the initial admin, whom a handover
 * deletes, at a name that Nextcloud does not trust. So it gets a token, and that name is trusted.
 */
#pragma once

#include "lib/kube/object.h"
#include "lib/model/instance/occ_steps/occ_dialog.h"

#define EXPORTER_TOKEN_KEY "token"

bool exporter_is_wanted(json_object *effective);

/*
 * The chart takes the token and the install's login from one Secret. This is that Secret, from the
 * initial admin's with its data. It is the same whenever it is made.
 */
json_object *exporter_secret(struct arena *arena, json_object *instance,
                             json_object *initial_admin);

/* The `settings` of its occ step. */
json_object *exporter_settings(struct occ_dialog *dialog, json_object *wanted);
