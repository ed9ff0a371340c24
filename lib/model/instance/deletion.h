/* What the deletion of a NextcloudInstance takes with it. */
#pragma once

#include "lib/kube/object.h"

enum deletion {
    DELETION_BLOCKED,   /* its claim still exists */
    DELETION_LET_GO,    /* leave everything running */
    DELETION_KEEP_DATA, /* remove the release; keep volumes, their Secrets and the record */
    DELETION_ERASE,
};

struct deletion_facts {
    json_object *instance, *namespace, *claim;
    bool delete_on_cleanup, uninstalling;
    bool may_hold_data; /* whatever its labels say: no pool made it, or its record knows of use */
};

enum deletion deletion_decide(const struct deletion_facts *facts);

/* Whether it is proven to be a spare that never had a tenant. */
bool deletion_finds_it_unused(const struct deletion_facts *facts);
