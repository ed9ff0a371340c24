/* The verb create: makes a Nextcloud. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int create_run(struct session *session);

/* Its steps, for other verbs that make a Nextcloud. A failure is in the session's error. */
bool create_explain_lack_of_pool(struct session *session); /* always false */
json_object *create_submit(struct session *session, json_object *claim, bool is_dry_run);
int create_print_manifest(struct session *session, json_object *claim);
