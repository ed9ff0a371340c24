/* From what the cluster has to a tenant's places. Each function only decides, and adds to a list.
 */
#pragma once

#include "contrib/kubectl-nextcloud/erase/place.h"
#include "contrib/kubectl-nextcloud/erase/tenant.h"

/* What lies around one instance. Each list may be NULL. */
struct surroundings {
    json_object *instance, *namespace;
    json_object *volume_claims, *secrets, *config_maps; /* with its label, in its namespace */
    json_object *login;                                 /* INSTANCE-admin, in its claim's */
    json_object *volumes;                               /* of the whole cluster */
    json_object *snapshots;                             /* the VolumeSnapshots of its namespace */
    const char *searched; /* the key whose repositories are looked for in a given bucket, or NULL */
};

/* Adds the store of its backups to `stores`. */
void inventory_of_instance(struct arena *arena, const struct surroundings *around,
                           json_object *places, json_object *stores);

/* The claim, the commands among `commands` that ran for the tenant, and copies of it. */
void inventory_of_tenant(struct arena *arena, const struct tenant *tenant, json_object *commands,
                         json_object *places);

/* `paths` are those of a namespace's repositories in the store. */
void inventory_of_backups(struct arena *arena, const struct tenant *tenant, json_object *store,
                          json_object *paths, json_object *places);

/* Released volumes of pools' deleted instances, of which nothing says whose they were. */
void inventory_of_strays(struct arena *arena, const struct tenant *tenant, json_object *volumes,
                         json_object *places);

/* What cannot be known if `places` has neither a claim, an instance nor a record. */
void inventory_of_forgotten(struct arena *arena, const char *key, json_object *stores,
                            json_object *places);
