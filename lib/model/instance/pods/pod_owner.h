/* The user and group that an instance's pods run as, and that therefore own its files. */
#pragma once

#include "lib/base/json.h"

struct pod_owner {
    long user, group; /* 0 is none */
};

/* The ids that the cluster assigns to a namespace, as OpenShift does. Most assign none. */
struct pod_owner pod_owner_assigned(json_object *namespace);

/* The image's www-data. */
struct pod_owner pod_owner_of_image(const char *image);

/* Whom Nextcloud works as under these chart values. Never root, which the image leaves itself. */
struct pod_owner pod_owner_of_values(json_object *values);

/* The runAsUser that these values give Nextcloud's container, or -1 if they give none. */
long pod_owner_named_user(json_object *values);

static inline struct pod_owner pod_owner_or(struct pod_owner owner, struct pod_owner fallback)
{
    return owner.user ? owner : fallback;
}
