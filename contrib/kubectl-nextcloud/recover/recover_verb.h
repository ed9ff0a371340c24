/* kubectl nextcloud recover */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int recover_verb_run(struct session *session);
