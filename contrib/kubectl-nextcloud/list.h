/* The verb list: a table of Nextclouds. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int list_run(struct session *session);
