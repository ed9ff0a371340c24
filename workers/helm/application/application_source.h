/* The chart that an installation's definition names. */
#pragma once

#include "workers/helm/application/application_run.h"

/* Sets `archive` and `origin` from an entry of the definition's versions. */
bool application_source_fetch(struct application_run *run, json_object *version);

/* Afterwards: the archive of this version of the chart; NULL unless `chartVersion` covers it. */
const char *application_source_fetch_within_range(struct application_run *run, const char *exact);

/* Afterwards, for a git branch: the archive of the chart as the branch had it then, or NULL. */
bool application_source_follows_branch(const struct application_run *run);
const char *application_source_fetch_as_of(struct application_run *run, const char *timestamp);
