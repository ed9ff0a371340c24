/*
 * Revisions that did not succeed. Helm compares a new revision with the last good one, and
 * uninstalls the latest, so it loses sight of what such a wreck has made or has yet to delete.
 */
#pragma once

#include "workers/helm/release.h"

/*
 * Before helm runs again: deletes the hooks that it would stumble over, and notes the wrecks'
 * objects in a ConfigMap beside the release, since the wrecks themselves may be dropped.
 */
bool wrecks_prepare(struct job *job, const struct release *release, const struct history *history);

/* After helm has succeeded: removes the noted objects and fields that this revision lacks. */
bool wrecks_sweep(struct job *job, const struct release *release, json_object *described);

/* Before an uninstall: deletes what that would miss. It creates nothing, as a namespace may go. */
bool wrecks_remove(struct job *job, const struct release *release, const struct history *history);
