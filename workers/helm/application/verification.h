/* What the release's namespace shows, held against what the vault keeps, around each run of helm.
 */
#pragma once

#include "workers/helm/application/application_run.h"

/*
 * Reports and undoes what others have done to the shown revisions, and adopts a release that the
 * vault lacks, for which it needs `archive` and `values`. Afterwards `history` is the kept one.
 */
bool verification_verify(struct application_run *run);

/* The same for a release at rest, which is left alone if it cannot be proven. */
bool verification_verify_at_rest(struct application_run *run, bool *is_done_r);

/* After helm has succeeded, which it does even if a write of an earlier revision has failed. */
bool verification_catch_up(struct application_run *run);

/* Around an uninstall: the first leaves in `history` what helm may remove. */
bool verification_prepare_uninstall(struct application_run *run);
bool verification_finish_uninstall(struct application_run *run);
