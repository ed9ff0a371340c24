/*
 * Whose Secret an instance may read. A reference means the namespace of the object that wrote it,
 * and the operator's for a pool or a profile. Whoever can write an instance can read the copy, so
 * nothing on the instance alone opens another namespace.
 */
#pragma once

#include "lib/base/json.h"

struct secret_access_facts {
    json_object *instance;
    json_object *claim;   /* the one that it names, or NULL */
    json_object *granted; /* the names that have had SECRET_GRANTED before, or NULL */

    /* Each can cost a request, so it is looked up only when the decision asks. It may be NULL. */
    bool knows_namespace, knows_pool;
    json_object *namespace, *pool;
};

enum secret_access {
    SECRET_COPY_ONLY,   /* no layer that we trust names it, so the instance's own copy has to do */
    SECRET_OF_INSTANCE, /* in the instance's namespace */
    SECRET_OF_CLAIM,    /* in its claim's */
    SECRET_OF_OPERATOR,
    SECRET_GRANTED, /* the operator's too, and to be remembered in case the pool drops it */

    SECRET_ASK_NAMESPACE, /* no answer yet: add that fact, and ask again */
    SECRET_ASK_POOL,
};

/* `reference` is one of reference_list(), for the instance's effective spec. */
enum secret_access secret_access_decide(const struct secret_access_facts *facts,
                                        json_object *reference);
