/* The verb occ: runs a command in a Nextcloud. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int occ_run(struct session *session);
