/*
 * Where an instance's data lies: a flat map from the name of a field to its value. It is recorded
 * before the install. A later spec that gives another is refused, unless nothing has been written.
 */
#pragma once

#include "lib/kube/key.h"
#include "lib/model/instance/backup_state.h"

#define PLACE_ACCESS_MODE "spec.persistence.accessMode"
#define PLACE_DATABASE "the database in spec.database.credentialsSecret"
#define PLACE_BUCKET "the bucket in spec.s3"

/*
 * `credentials` maps a purpose to its values (see reference.h), and `recorded` is the earlier
 * placement; either may be NULL. Any failure is a refusal.
 */
json_object *placement_decide(struct arena *arena, json_object *effective, json_object *credentials,
                              json_object *recorded, struct error *error);

/* What is known of an instance that has never been seen installed. */
struct placement_facts {
    json_object *recorded;
    json_object *volume_claim; /* Nextcloud's, or NULL */
    bool never_had_pods;
    bool install_failed; /* by occ's word */
};

/* placement_decide(), for which only those places stand where something may have been written. */
json_object *placement_correct(struct arena *arena, json_object *effective,
                               json_object *credentials, const struct placement_facts *facts,
                               struct error *error);

/* What PLACE_BUCKET is for the values of an S3 Secret. */
const char *placement_bucket(struct arena *arena, json_object *login);

/* Whether Nextcloud runs on a volume claim that we make. */
bool placement_has_own_volume(json_object *placement);

bool placement_volume_is_bound(json_object *volume_claim);

/* The one that an instance has if its Secret names none. See object_prefix.h. */
const char *placement_object_prefix(struct arena *arena, struct address instance,
                                    const struct origin *origin);

/* Whether the data lies in the database that this login leads to. */
bool placement_has_database(json_object *placement, json_object *login);
