/* kubectl nextcloud rollout */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int rollout_verb_run(struct session *session);
