/* The verb backup: backs up a Nextcloud now. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int backup_verb_run(struct session *session);
