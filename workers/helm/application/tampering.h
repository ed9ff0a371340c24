/* What others have done to the revisions that an application's namespace shows. */
#pragma once

#include "workers/helm/application/application_run.h"

/* Raises the alarm if there is any such change. */
bool tampering_report(struct application_run *run);

/* Undoes every change. If that took a write, it sets `has_mended`. */
bool tampering_undo(struct application_run *run);

/* A part of that: shows each kept revision as it is kept, and leaves alone those that were added.
 */
bool tampering_put_back(struct application_run *run);

/* Another: leaves of the kept revisions only the note of their objects, and that they were ours. */
bool tampering_forget_release(struct application_run *run);
