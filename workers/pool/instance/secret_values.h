/* What an instance takes from a Secret, given what its pods have run with so far. */
#pragma once

#include "lib/model/api/names.h"
#include "lib/model/instance/record.h"
#include "workers/store.h"

struct secret_reader {
    struct job *job;
    json_object *instance, *effective;
    const struct record *record;
    bool installed;
};

/*
 * On a copy: a digest of the Secret's keys that it goes without, since an earlier operator did, or
 * "none". That operator's own copies lack the annotation.
 */
#define ANNOTATION_PASSED_OVER API_GROUP "/passed-over"

/* As reference_values(); NULL on failure. It also gives the annotation's value, or NULL. */
json_object *secret_values_take(const struct secret_reader *reader, json_object *reference,
                                json_object *secret, const char **passed_over_r);

/* The name under which a release notes the Secret's revision. */
const char *secret_values_input(struct arena *arena, json_object *secret);
