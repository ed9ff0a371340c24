/*
 * Keeping the objects of an instance's release in existence. The chart cannot give them a label of
 * ours, so they get LABEL_RELEASE here, by which the supervisor watches for their deletion.
 * All that is asked of the API server is asked with helm's rights.
 */
#pragma once

#include "workers/helm/engine/release.h"

/* Whether the instance has an inventory, and the cache shows all of it. It costs no request. */
bool release_objects_are_cached(struct job *job);

/*
 * The inventory in the status, or else that of the last deployed revision; NULL if there is none.
 * Others may have written a revision, so nothing but names is taken from it.
 */
bool release_objects_read_inventory(struct job *job, const struct release *release,
                                    json_object **inventory_r);

/* Labels those that lack the label. `missing_r` gets the entries that do not exist. */
bool release_objects_label(struct job *job, const struct release *release, json_object *inventory,
                           json_object **missing_r);

/* Creates such entries as the manifest has them. It changes no object that exists. */
bool release_objects_create(struct job *job, const struct release *release, json_object *missing,
                            const char *manifest);

/* `lost_r` gets the entries that are volume claims and do not exist. */
bool release_objects_find_lost_volumes(struct job *job, const struct release *release,
                                       json_object **lost_r);
