/* kubectl nextcloud usage */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int usage_run(struct session *session);
