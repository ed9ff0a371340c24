/*
 * What an instance remembers of the layers of its spec, so that nothing which cannot be undone
 * follows from one that is gone. A value that shows only because the one above it was removed is
 * "left over": it neither upgrades Nextcloud nor grows a volume, until somebody states a new one.
 *
 * The memory is {profile: NAME, versionMap: true, fields: {PATH: {layer, value, leftOver}}}. The
 * first two are there once those objects have been seen.
 */
#pragma once

#include "lib/kube/object.h"

struct layers {
    json_object *instance, *effective;
    json_object *claim, *profile, *version_map; /* each may be NULL */
};

/* The memory after this look at them. `before` may be NULL. */
json_object *layers_remember(struct arena *arena, const struct layers *layers, json_object *before);

/* Refuses a spec whose NextcloudProfile has gone, even if a built-in one has its name. */
bool layers_check_profile(const struct layers *layers, json_object *before, struct error *error);

/* Refuses the removal of an image tag that would upgrade to a pin which nobody has asked for. */
bool layers_check_tag(const struct layers *layers, json_object *before, json_object *after,
                      const char *pinned, struct error *error);

/* `path` is "version", or that of a volume's size. */
bool layers_left_over(json_object *memory, const char *path);
