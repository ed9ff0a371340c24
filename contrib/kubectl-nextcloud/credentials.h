/* The verb credentials: a Nextcloud's admin login. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int credentials_run(struct session *session);
