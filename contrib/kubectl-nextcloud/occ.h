/* The verb occ: runs a command in a Nextcloud. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int occ_run(struct session *session);

/*
 * Makes a NextcloudCommand for the subject, and returns it once it has finished. Otherwise it gives
 * NULL, and the exit code of the verb occ.
 */
json_object *occ_see_through(struct session *session, json_object *subject, json_object *command,
                             int *exit_code_r);
