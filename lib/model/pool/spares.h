/* Which spares a pool makes and which it lets go. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lib/base/json.h"

struct spare {
    json_object *instance;
    bool ready;
    bool outdated; /* to be replaced, but of use until then */
    bool doomed;   /* the decision */
};

/* Marks the doomed among `spares`, which are oldest first, and returns how many to make. */
size_t spares_decide(struct spare *spares, size_t count, size_t wanted);

/*
 * Whether it has had a tenant after all, as one restored from before its handover has, or its
 * record cannot say that it has not. `record` may be NULL.
 */
bool spare_may_hold_data(json_object *spare, json_object *record);
