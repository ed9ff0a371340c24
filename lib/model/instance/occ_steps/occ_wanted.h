/*
 * What occ is to set in an instance: `wanted` in its record, with one value for each step of
 * occ_steps.h, under the step's name. The instance job writes it, and the configure job reads it.
 *
 * A step that the operator has gained since the record was made starts out in the background: it is
 * applied, but Ready does not wait for it. The record's `later_steps` has a digest of the value
 * that such a step began with. Once the value differs, the entry is `true` for good, and Ready
 * waits for the step as for any other.
 */
#pragma once

#include "lib/model/instance/record.h"

/* What the values are made from. A Secret is given as {secret: NAME, digest: DIGEST}. */
struct occ_wanted_facts {
    json_object *effective;     /* the spec, with all its layers */
    json_object *copies;        /* the instance's copy of each Secret that it names, by purpose */
    json_object *initial_admin; /* the Secret with the generated login */
    json_object *reconcile;     /* REQUEST_RECONCILE */
    const struct release_inputs *released; /* which may lag behind the spec */
    json_object *images; /* the copy of each by its name, or {kept: true} for one to leave alone */
};

/* The values that concern more than their own step. Each tree may be NULL. */
struct occ_wanted {
    json_object *values; /* all of them */
    json_object *apps, *oidc, *settings, *reconcile;
    json_object *turn, *signaling; /* the copies of Talk's Secrets */
    const char *admin_secret;      /* the name of the Secret with the admin's login */
    const char *admin_digest;      /* of that login */
    const char *window_start;      /* of the maintenance window, or NULL */
    bool repairs_apps;
    bool has_redis;
    bool is_ephemeral;       /* without a lasting volume, so each new pod is a new Nextcloud */
    json_object *background; /* the digest of each value in the background, by its step's name */
};

struct occ_wanted occ_wanted_read(struct arena *arena, const struct record *record);

/* For status.desired.configuration: all that Ready waits for. `url` and `binding` may be NULL. */
const char *occ_wanted_digest(struct arena *arena, const struct record *record, const char *url,
                              const char *binding);

/* The entry of `later_steps` for a step that now has this value. `record` is as it was. */
json_object *occ_wanted_later_step(struct arena *arena, const struct record *record,
                                   const char *name, json_object *value);
