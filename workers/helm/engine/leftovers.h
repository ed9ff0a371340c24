/*
 * Deleting what a revision that did not succeed has left. A revision is what release_describe()
 * returns, and may be NULL.
 */
#pragma once

#include "workers/helm/engine/release.h"

/* Those of its hooks that helm would stumble over. */
bool leftovers_remove_hooks(struct job *job, const struct release *release, json_object *described);

/* Those objects of a manifest that are marked as the release's, and that `successor` lacks. */
bool leftovers_remove_strays(struct job *job, const struct release *release, const char *manifest,
                             json_object *successor);
