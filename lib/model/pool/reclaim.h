/* What becomes of an instance when its claim is deleted, and when its grace period is over. */
#pragma once

#include "lib/kube/object.h"

enum reclaim { RECLAIM_DELETE, RECLAIM_RETAIN, RECLAIM_AFTER_GRACE };

/* `uninstalling` says that one of our CRDs is being deleted. */
enum reclaim reclaim_decide(json_object *claim, json_object *instance, bool uninstalling);

struct grace_facts {
    json_object *instance, *namespace;
    bool uninstalling;
    bool awaited; /* by a claim; see binding_is_awaited() */
};

enum grace {
    GRACE_KEEP,
    GRACE_EXTEND, /* so that the end of an offer or of a claim is not at once the end of the data */
    GRACE_ERASE,
};

enum grace reclaim_after_grace(const struct grace_facts *facts, time_t now);
