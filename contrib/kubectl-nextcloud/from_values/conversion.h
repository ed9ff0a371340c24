/* From the text of a values file to a Nextcloud's spec and its Secrets. It only computes. */
#pragma once

#include "contrib/kubectl-nextcloud/from_values/translation.h"

struct conversion_order {
    const char *file, *text; /* the first names it in errors */
    const char *name;        /* of the Nextcloud */
    json_object *spec;       /* from the flags, which win */
    struct secret_reader reader;
    const char *namespace; /* NULL if no flag names it */
};

/* Fails for what is no values file, and where the operator would refuse the result. */
bool conversion_run(struct arena *arena, const struct conversion_order *order,
                    struct translation *translation_r, struct error *error);
