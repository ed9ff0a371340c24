/* What the vault keeps in place of a revision that cannot be proven; see revision_placeholder(). */
#pragma once

#include "workers/helm/application/application_run.h"

/* `manifest` is what helm is to take for that revision's, or NULL. */
bool placeholder_keep(struct application_run *run, long number, const char *manifest);

/* For those before the latest, so that helm prunes them in time and a change to one shows. */
bool placeholder_keep_earlier(struct application_run *run);

/* After a success. Helm has superseded only the placeholder, and not what that stands for. */
bool placeholder_supersede_claims(struct application_run *run);
