/* The verb reset-password: gives the admin, or another user, a new password. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int reset_password_run(struct session *session);
