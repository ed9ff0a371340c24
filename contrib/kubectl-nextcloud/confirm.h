/* Asking a person before a verb changes something. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

/* EXIT_DONE after a yes, or with --yes. Otherwise the error says "nothing was DONE", and why. */
int confirm_ask(struct session *session, const char *question, const char *done);

/* The same for what cannot be undone: the person has to type the name. */
int confirm_by_name(struct session *session, const char *name, const char *done);
