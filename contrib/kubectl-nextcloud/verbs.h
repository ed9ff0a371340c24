/* The verbs. Each returns the exit code, and leaves in the session's error what is to be said. */
#pragma once

#include "contrib/kubectl-nextcloud/session.h"

enum exit_code {
    EXIT_DONE = 0,
    EXIT_ERROR = 1,
    EXIT_USAGE = 2,
    EXIT_UNHEALTHY = 3,
    EXIT_TIMED_OUT = 4,

    /* As timeout(1) has them, since the low ones are occ's own. */
    EXIT_OCC_TIMED_OUT = 124,
    EXIT_OCC_UNKNOWN = 125,

    EXIT_INTERRUPTED = 130,
};

int run_help(struct session *session);
int run_list(struct session *session);
int run_status(struct session *session);
int run_create(struct session *session);
int run_wait(struct session *session);
int run_occ(struct session *session);
int run_credentials(struct session *session);
int run_doctor(struct session *session);

/* What create and wait share: follows a claim or an instance until it is ready. */
int wait_until_ready(struct session *session, json_object *subject);
