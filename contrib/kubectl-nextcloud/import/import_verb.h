/* The verb import: a new Nextcloud with the data of one that runs elsewhere. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int import_verb_run(struct session *session);
