/*
 * Taking into the vault a release that it lacks. A revision that is only shown is a claim that
 * anybody may have written: it is proven from the chart, or gets a placeholder.
 */
#pragma once

#include "workers/helm/application/application_run.h"

/* It needs `archive` and `values`. If it has written anything, it sets `has_mended`. */
bool adoption_adopt(struct application_run *run);

/* Two parts of that. They note as leftovers what the claims name, and what a note beside them does.
 */
bool adoption_note_claims(struct application_run *run);
bool adoption_fetch_leftovers(struct application_run *run);
