/* kubectl nextcloud export */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int export_verb_run(struct session *session);
