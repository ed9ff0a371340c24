/* --help: the verbs, or the flags and examples of one. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int help_run(struct session *session);
