/* What is found on the machine before the loop starts. Each failure is one line with its cure. */
#pragma once

#include <time.h>

#include "lib/config/config.h"

struct options {
    const char *config, *kubeconfig, *context; /* each may be NULL */
    bool check_config;
};

struct startup {
    struct config_file file; /* complete; its name is NULL if there is none */
    json_object *source;     /* of credentials */
    const char *worker_folder;
    time_t time;
};

bool startup_prepare(struct arena *arena, const struct options *options, struct startup *startup_r,
                     struct error *error);

/* Reads a configuration and lays the environment over it. `path` may be NULL. */
bool startup_read_file(struct arena *arena, const char *path, struct config_file *file_r,
                       struct error *error);

/* Adds the namespace, the cache folder, helm's path and `startedAt`. */
bool startup_complete(struct arena *arena, const struct startup *startup, struct config_file *file,
                      struct error *error);
