/* Objects of a release that were changed or deleted behind helm's back. */
#pragma once

#include "workers/helm/engine/live_objects.h"

struct repair {
    bool whole;                 /* false if it takes helm to bring something back */
    const char *unknown_fields; /* those that the comparing met first, or NULL */
};

/*
 * Brings them back from the manifest of what release_describe() has returned: no revision is made,
 * no hook runs, and what the chart drew at random stays.
 */
bool drift_repair(struct job *job, const struct release *release, json_object *described,
                  struct repair *repair_r);

/*
 * Whether an object is gone, or differs from its `text` in a manifest. If it cannot be compared for
 * unknown fields, they go to `unknown_fields` unless that is set already.
 */
bool drift_is_found(struct live_objects *cluster, const struct found *found, json_object *text,
                    const char **unknown_fields);
