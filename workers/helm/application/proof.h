/*
 * Proving that the latest shown revision is what the chart gives. One that is proven enters the
 * vault. All of these need `archive` and `values`.
 */
#pragma once

#include "workers/helm/application/application_run.h"

/* The chart as it was for the latest revision: as an upgrade from the one before. */
json_object *proof_render(struct application_run *run, const char *archive);

/*
 * For a revision whose label says that the operator made it from the present spec. If that is not
 * so, it raises the alarm and keeps a placeholder.
 */
bool proof_from_spec(struct application_run *run);

/* For one that the present spec made from a git branch that has moved since. */
bool proof_from_branch(struct application_run *run, bool *is_proven_r);
