/* The verb wait: until a Nextcloud or an instance is ready. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int wait_run(struct session *session);

/* The same for a subject that is at hand. */
int wait_until_ready(struct session *session, json_object *subject);
