/* The table of all that occ sets in an instance. */
#pragma once

#include "lib/model/instance/occ_steps/occ_wanted.h"

struct occ_step {
    const char *name; /* its key in the record, which never changes */

    /* Its value, which holds no secret; NULL if nothing is wanted. */
    json_object *(*want)(struct arena *arena, const struct occ_wanted_facts *facts);

    /* The fields of the spec that it reads and a tenant may set; see spec_fields.h. */
    const char *const *opens;

    bool is_original; /* every record knows it; leave this out of a new row */
};

/* Ends in a row without a name. */
extern const struct occ_step occ_steps[];

/* Sets `wanted` and `later_steps` in the record. */
void occ_steps_update_wanted(struct arena *arena, const struct occ_step *steps,
                             const struct occ_wanted_facts *facts, struct record *record);
