/*
 * How large a spec may be. A spec within these limits fits into the instance, its record and the
 * Secret of its Helm release.
 */
#pragma once

#include "lib/model/instance/record.h"

/* Refuses a spec, or one layer of it, that no instance can ever have run with. */
bool spec_size_check(json_object *spec, struct error *error);

/*
 * Refuses an effective spec that is past a limit, unless it is no larger there than what the
 * instance has already. `record` is whole, or NULL.
 */
bool spec_size_check_growth(json_object *effective, const struct record *record,
                            struct error *error);
