/* All that is read and checked before the loop starts. Each failure is one line with its cure. */
#pragma once

#include "lib/base/json.h"

struct options {
    const char *config, *kubeconfig, *context; /* each may be NULL */
};

struct startup {
    json_object *config; /* with the namespace, cache folder, helm's path and `startedAt` added */
    json_object *source; /* of credentials */
    const char *worker_folder;
};

bool startup_prepare(struct arena *arena, const struct options *options, struct startup *startup_r,
                     struct error *error);
