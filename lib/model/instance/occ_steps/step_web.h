/*
 * All that lies between a user and Nextcloud, and can be set while it runs: proxies, upload limits,
 * redirects and HSTS. Also the defaults that Nextcloud's setup checks ask for.
 */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

json_object *step_web_want(struct arena *arena, const struct occ_wanted_facts *facts);
json_object *step_web_settings(struct occ_dialog *dialog, json_object *web);

/*
 * Writes the files of htaccess.h. No backup holds them, so it is applied every time. Nextcloud
 * works without them, so a folder that cannot be written costs only a warning.
 */
bool step_web_apply(struct occ_dialog *dialog, json_object *web);

/* Whether a certificate has come or gone since. Ready does not wait for that. */
bool step_web_lags_certificate(json_object *instance, const struct occ_done *done);
