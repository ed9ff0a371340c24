/*
 * The objects of a release, reached without helm and with helm's rights. `described` is what
 * release_describe() returns, and may be NULL.
 */
#pragma once

#include "workers/helm/engine/release.h"

struct repair {
    bool whole;                 /* false if it takes helm to bring something back */
    const char *unknown_fields; /* those that the comparing met first, or NULL */
};

/*
 * Brings back what was deleted or changed, from the stored manifest: no revision is made, no hook
 * runs, and what the chart drew at random stays.
 */
bool objects_repair(struct job *job, const struct release *release, json_object *described,
                    struct repair *repair_r);

/*
 * Below, an object is the release's if it is marked so, or if `rendered` names it. That is a
 * manifest that we have made from the chart, or NULL.
 */

/* Whether each of these objects exists, is the release's and needs no repair. */
bool objects_are_as_written(struct job *job, const struct release *release, json_object *objects,
                            const char *rendered, bool *answer_r);

struct sifted {
    const char *own;     /* a manifest of the objects that exist and are the release's */
    const char *foreign; /* the kind and name of one that exists and is not; or NULL */
};

/* For a manifest that anybody may have written. */
bool objects_sift(struct job *job, const struct release *release, const char *manifest,
                  const char *rendered, struct sifted *sifted_r);

/* Deletes the hooks of a revision that did not succeed, where helm would stumble over them. */
bool objects_remove_hooks(struct job *job, const struct release *release, json_object *described);

/* Deletes those objects of a manifest that are marked as the release's and a revision lacks. */
bool objects_remove_strays(struct job *job, const struct release *release, const char *manifest,
                           json_object *successor);

/* Takes from those that the revision has too every field that helm has set and it does not name. */
bool objects_trim(struct job *job, const struct release *release, const char *manifest,
                  json_object *successor);
