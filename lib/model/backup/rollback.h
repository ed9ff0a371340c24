/* Whether an upgrade's step has failed. One that is only slow has not. */
#pragma once

#include "lib/model/instance/rollout.h"

struct rollback_facts {
    json_object *instance;
    const char *version; /* that the step leads to */
    const struct rollout *rollout;
    time_t now;
};

/* The cause, or NULL. `*again_at_r` is when the same facts would give one, or 0. */
const char *rollback_cause(struct arena *arena, const struct rollback_facts *facts,
                           time_t *again_at_r);
