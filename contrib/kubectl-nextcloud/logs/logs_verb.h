/* logs: Nextcloud's own log, which is a file on its volume. */
#pragma once

#include "contrib/kubectl-nextcloud/session.h"

int logs_verb_run(struct session *session);
