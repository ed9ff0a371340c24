/* The verb restore: replaces the data of a Nextcloud by one of its backups. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int restore_verb_run(struct session *session);
