/* kubectl nextcloud suspend, and resume */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int suspend_run(struct session *session);
int suspend_run_resume(struct session *session);
