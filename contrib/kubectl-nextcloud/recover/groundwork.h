/*
 * The namespaces, Secrets, version map, profiles and pools that the tenants need. They are worked
 * out tenant by tenant, and made together. Errors go to the session.
 */
#pragma once

#include "contrib/kubectl-nextcloud/pods/bucket.h"

/* All of it is in the session's arena. */
struct groundwork {
    struct session *session;
    const struct bucket *bucket;
    const char *operator_namespace;
    json_object *instances; /* all that the cluster has */

    /* By "KIND KEY": {existing, planned, isNeeded, differences, error}. */
    json_object *objects;
    json_object *tenants; /* by key: {kit, owner, needs} */
};

bool groundwork_begin(struct session *session, const struct bucket *bucket,
                      struct groundwork *groundwork_r);

/*
 * Plans for one tenant, or sets it to Failed and plans nothing. The first to need an object decides
 * about it, so the newest backup should come first.
 */
bool groundwork_add(struct groundwork *groundwork, json_object *tenant, json_object *kit);

/* Whether an entry of `objects` is to be created, or to gain something. */
bool groundwork_changes(json_object *entry);

/* A List of all that would be written, and then the owners. */
json_object *groundwork_manifests(const struct groundwork *groundwork, bool with_secrets);

/* Writes all but the owners. A tenant that needs what could not be written is set to Failed. */
void groundwork_lay(struct groundwork *groundwork, json_object *tenants);

bool groundwork_create_owner(const struct groundwork *groundwork, json_object *tenant);
