/*
 * A place where a tenant's data lies. It is a tree, so that a list of them can be stored:
 *
 *   kind, name, holds   what it is, where it is, and what is in it
 *   state, why          one of the four below, and why it is not erased
 *   erasedAt            when it was first seen to be gone
 *   path, uid           of an object in the cluster
 *   store, folder       of a folder in a bucket; `server` tells buckets of one name apart
 *
 * A store is {bucket, endpoint, region}, with the key of a `secret` or with the `keys` themselves.
 */
#pragma once

#include "lib/model/api/kind.h"

#define STATE_PENDING "pending" /* it is ours, and not known to be gone */
#define STATE_ERASED "erased"
#define STATE_KEPT "kept"       /* it is not ours to erase */
#define STATE_UNKNOWN "unknown" /* something of ours may lie there, and we cannot look */

/* The kinds that lib/model/api/kind.h does not have. */
#define PLACE_VOLUME "PersistentVolume"
#define PLACE_OBJECTS "Objects"
#define PLACE_BACKUPS "Backups"

#define VOLUMES_PATH "/api/v1/persistentvolumes"

json_object *place_of_object(struct arena *arena, enum kind kind, json_object *object,
                             const char *holds);
json_object *place_of_volume(struct arena *arena, json_object *volume, const char *holds);

/* `path` has no final slash. The folder gets one, so that it covers no longer name. */
json_object *place_of_folder(struct arena *arena, const char *kind, json_object *store,
                             const char *path);

/* That path again; NULL for any other place. */
const char *place_path_in_bucket(struct arena *arena, json_object *place);

json_object *place_kept(struct arena *arena, const char *kind, const char *name, const char *why);
json_object *place_unknown(struct arena *arena, const char *kind, const char *name,
                           const char *why);

bool place_is(json_object *place, const char *state);
bool place_has_kind(json_object *place, const char *kind);

/* `why` may be NULL. Returns the place. */
json_object *place_mark(json_object *place, const char *state, const char *why);

json_object *place_find(json_object *places, json_object *place);

/* Appends it, or lays it over the same place in the list. */
void place_add(json_object *places, json_object *place);

size_t place_count(json_object *places, const char *state);

json_object *place_find_store(json_object *stores, json_object *store);

/* Appends it, unless the list has that bucket. */
void place_add_store(json_object *stores, json_object *store);

/* Whether erasing it touches nothing, and uses no Secret, outside this namespace. */
bool place_is_within(json_object *place, const char *namespace);
bool place_store_is_within(json_object *store, const char *namespace);
