/*
 * Bringing a record of an older format up to today's. No other code knows an older format.
 *
 * Format 1 has the same shape in all that it holds, so any job can read it. It lacks what the
 * instance job needs beyond that, and that job migrates it before it decides anything.
 */
#pragma once

#include "lib/model/instance/record.h"

struct migration_facts {
    json_object *instance;
    json_object *ingress, *profile; /* the instance's; each may be NULL */
};

bool record_migration_is_due(const struct record *record);

/* `record` must have been read with its release. It cannot fail, and loses nothing. */
void record_migration_apply(struct arena *arena, struct record *record,
                            const struct migration_facts *facts);
