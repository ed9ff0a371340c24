/* Charts from Helm repositories and OCI registries, through the cache. */
#pragma once

#include "workers/job.h"

struct chart {
    const char *repository, *name, *version;
    json_object *login; /* as login.h has it, or NULL */
    bool insecure, plain_http;
};

/* The path of the chart's archive, or NULL. */
const char *chart_fetch(struct job *job, const struct chart *chart);
