/* kubectl nextcloud erase NAME */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int erase_run(struct session *session);
