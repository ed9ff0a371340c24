/* The chart cache: each chart is downloaded once, by whichever worker needs it first. */
#pragma once

#include "workers/job.h"

struct chart {
    const char *repository, *name, *version;
};

/* The path of the chart's archive, or NULL. */
const char *chart_fetch(struct job *job, const struct chart *chart);
