/* The verb backups: lists the backups of a Nextcloud. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int backups_verb_run(struct session *session);
