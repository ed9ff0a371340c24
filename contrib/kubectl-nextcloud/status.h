/* The verb status: all about one Nextcloud or instance. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int status_run(struct session *session);
