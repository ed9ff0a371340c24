/*
 * The Secrets that a spec refers to. An instance uses only its own copies of them, named
 * INSTANCE-copy-PURPOSE, which hold checked and tidied values.
 */
#pragma once

#include "lib/base/json.h"
#include "lib/base/text.h"

/* It names a Secret too, but one that is never copied, and that the instance can run without. */
#define BACKUP_SECRET_FIELD "backups.data.credentialsSecret"

/* The copies that a pod reads once, so that a change needs a restart. */
#define PURPOSES_READ_AT_START TEXTS("database", "redis", "s3")

/*
 * [{purpose, field, name}] for an effective spec. The purposes are database, redis, s3, mail,
 * admin, tls, oidc, turn, signaling, and pull-0, pull-1 and so on.
 */
json_object *reference_list(struct arena *arena, json_object *effective);

/* The same for BACKUP_SECRET_FIELD, with the purpose backup; or NULL. */
json_object *reference_for_backups(struct arena *arena, json_object *effective);

/* The first field in which one layer of a spec names a Secret, switched on or not; or NULL. */
const char *reference_find_field(json_object *layer);

/* Whether this one layer of a spec is what names the reference's Secret. */
bool reference_is_in(json_object *reference, json_object *layer);

/*
 * The values for the copy, as plain text, from the Secret or from an earlier copy. A refusal names
 * the field, the Secret and the key, and never a value.
 */
json_object *reference_values(struct arena *arena, json_object *reference, json_object *effective,
                              json_object *secret, struct error *error);

/* The keys that an earlier operator passed over and this copy lacks. NULL lacks them all. */
json_object *reference_keys_unknown_to(struct arena *arena, json_object *reference,
                                       json_object *secret, json_object *copy);

/* The `type` that the copy must have. */
const char *reference_secret_type(json_object *reference);

/* Which part of the instance the copy is. */
const char *reference_copy_part(struct arena *arena, json_object *reference);
