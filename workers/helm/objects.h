/*
 * The objects of a release, reached without helm and with helm's rights. `described` is what
 * release_describe() returns, and may be NULL.
 */
#pragma once

#include "workers/helm/release.h"

/*
 * Brings back what was deleted or changed, from the stored manifest: no revision is made, no hook
 * runs, and what the chart drew at random stays. Clears `whole_r` if it takes helm to do that.
 */
bool objects_repair(struct job *job, const struct release *release, json_object *described,
                    bool *whole_r);

/* Deletes the hooks of a revision that did not succeed, where helm would stumble over them. */
bool objects_remove_hooks(struct job *job, const struct release *release, json_object *described);

/* Deletes what such a revision has made and its successor lacks, which helm loses sight of. */
bool objects_remove_strays(struct job *job, const struct release *release, json_object *described,
                           json_object *successor);
