/* The verb create: makes a Nextcloud. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int create_run(struct session *session);
