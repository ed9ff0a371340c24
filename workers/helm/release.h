/*
 * The release engine: takes a Helm release from whatever state it is in, also after a killed helm,
 * to the wanted one. It never rolls back, and never touches a release that somebody else made.
 */
#pragma once

#include "workers/job.h"

struct release {
    struct address address;
    const char *acting_as; /* the cluster user that helm impersonates */
};

/* Installs or upgrades without waiting for pods. Returns what status.helmRelease is to be. */
json_object *release_apply(struct job *job, const struct release *release, const char *chart_path,
                           json_object *values);

/* Whether there is a release of ours to remove. */
bool release_exists(struct job *job, const struct release *release, bool *exists_r);
bool release_remove(struct job *job, const struct release *release);
