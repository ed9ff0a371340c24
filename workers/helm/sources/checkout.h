/* Making a chart's archive from files that came out of git, and from no other file of ours. */
#pragma once

#include "workers/job.h"

struct checkout {
    const char *root;
    const char *path;   /* of the chart, below `root` */
    json_object *login; /* for the chart's dependencies, or NULL */
};

/* Fetches the dependencies, and leaves the archive in `folder`. It changes the files. */
bool checkout_package(struct job *job, const struct checkout *checkout, const char *folder);
