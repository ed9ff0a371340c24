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
size_t stock_count_missing(struct spare *spares, size_t count, size_t wanted);
