/*
 * An instance that starts with data, by spec.restoreFrom. It begins its life with a restore that
 * is marked `is_first`, and so has no pods until the data is in. Any failure here is a refusal.
 */
#pragma once

#include "lib/model/instance/record.h"

enum { ORIGIN_ID_LENGTH = 12 };

/*
 * Notes spec.restoreFrom in a record that is new, or that an earlier instance of this name has left
 * without any data. `random` is for the origin's id.
 */
bool origin_note(struct arena *arena, struct record *record, json_object *instance,
                 const char *random, struct error *error);

/* Refuses a repository that is not of this namespace. */
bool origin_check_repository(const struct origin *origin, const char *namespace,
                             struct error *error);

struct origin_facts {
    const struct record *record; /* whose restore has found its snapshot */
    json_object *effective, *version_map;
    json_object *values;     /* of the release */
    const char *instance;    /* its name */
    const char *own_version; /* spec.version of its Nextcloud, or else its own; or NULL */
    json_object *config;     /* whose minVersion binds it; NULL unless it is a tenant's */
};

/* Whether the instance can take that snapshot. */
bool origin_check_fit(const struct origin_facts *facts, struct error *error);

/* Starts the first restore, or starts it again. */
void origin_begin_restore(struct record *record);
