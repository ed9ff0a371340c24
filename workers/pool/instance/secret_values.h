/* What an instance takes from a Secret, given what its pods have run with so far. */
#pragma once

#include "lib/model/instance/record.h"
#include "workers/store.h"

struct secret_reader {
    struct job *job;
    json_object *instance, *effective;
    const struct record *record;
    bool installed;
};

/* As reference_values(); NULL on failure. */
json_object *secret_values_take(const struct secret_reader *reader, json_object *reference,
                                json_object *secret);

/* The name under which a release notes the Secret's revision. */
const char *secret_values_input(struct arena *arena, json_object *secret);
