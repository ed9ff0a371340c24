/* What the steps of one run of erase share. Errors go to the session. */
#pragma once

#include "contrib/kubectl-nextcloud/erase/place.h"
#include "contrib/kubectl-nextcloud/session.h"

struct erasure {
    struct session *session;
    struct arena *arena;
    struct address address; /* that NAME stands for */
    const char *home;       /* the namespace of the journal and of the helper pod */

    /* {tenant, startedAt, places, stores, instances}. The other three lie in it. */
    json_object *journal, *places, *stores, *instances;
    bool is_resumed;
};
