/* What the operator's Lease tells of it, for those who may read that. Nothing here fails. */
#pragma once

#include "contrib/kubectl-nextcloud/session.h"

struct installation {
    const char *namespace; /* --operator-namespace, else the usual one */
    json_object *images;   /* nextcloud.images of its configuration, else the defaults */
};

struct installation installation_find(struct session *session);

/* Where a Lease of the operator's name is. Anybody can make one, so this is only for advice. */
const char *installation_guess_namespace(struct session *session);
