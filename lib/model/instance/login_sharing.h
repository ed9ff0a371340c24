/*
 * Which logins to tenants' data an instance has from its pool or profile, and so has in common with
 * their other tenants. A tenant may run PHP in their Nextcloud, and can then read each of them.
 */
#pragma once

#include "lib/model/instance/record.h"

#define SHARED_S3_FIELD "s3.credentialsSecret"

/* Each is a spec. For a pool, `spec` is its template's. */
struct login_layers {
    json_object *effective, *spec;
    json_object *template, *claim; /* either may be NULL */
};

/* Whether the field is set, and not by the instance's owner. */
bool login_sharing_is_hosts(const struct login_layers *layers, const char *field);

/* Whether the configuration says that all tenants trust each other. */
bool login_sharing_is_allowed(json_object *config);

/* Refuses a pool's template, or the spec of an instance that is yet to be made or chosen. */
bool login_sharing_check_new(const struct login_layers *layers, json_object *config,
                             struct error *error);

struct login_sharing_facts {
    struct login_layers layers;
    json_object *instance, *config;
    const struct record *record;
    bool has_own_s3_key; /* in place of the one that its layers name */
};

/*
 * Refuses a shared login that the instance's release does not have yet. For one that it has,
 * `notice_r` gets the message of the condition LoginShared; it is NULL otherwise.
 */
bool login_sharing_check(struct arena *arena, const struct login_sharing_facts *facts,
                         const char **notice_r, struct error *error);

/* For the record, once that has passed: what it shares by other ways than a Secret. */
json_object *login_sharing_note(struct arena *arena, const struct login_layers *layers);
