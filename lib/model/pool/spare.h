/* What one spare is still good for. */
#pragma once

#include <time.h>

#include "lib/base/json.h"

struct spare {
    json_object *instance;
    bool has_old_template; /* the pool's template or its profile has changed since it got them */
    bool fits;             /* the new one, if there is one (spare_fit.h) */

    /* Filled in by stock_decide(). */
    bool ready;
    bool outdated; /* to be replaced, but of use until then */
    bool doomed;
};

/* Seconds until its pool is to replace it: 0 or less if that is now, INFINITY if it is never. */
double spare_time_left(const struct spare *spare, json_object *pool, time_t now);

/* Whether it was installed, and now fails its health check or keeps crashing. */
bool spare_has_gone_bad(json_object *instance);

/* Whether it broke so early that its successor is likely to break too. */
bool spare_was_a_failed_try(json_object *instance);

/* Whether this operator would build its pods differently. A suspended spare has none. */
bool spare_has_outdated_pods(json_object *instance);

/*
 * Whether it has had a tenant after all, as one restored from before its handover has, or its
 * record cannot say that it has not. `config_map` is that record, or NULL.
 */
bool spare_may_hold_data(json_object *instance, json_object *config_map);
