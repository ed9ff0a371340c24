/*
 * Locks on what only one instance may have: a host, a database, a slot to restart or back up in.
 * Each is a ConfigMap in the operator's namespace, which belongs to the instance that took it. A
 * host's outlives its holder, as a reservation for that tenant (lib/model/instance/host.h).
 */
#pragma once

#include "workers/store.h"

#define LOCK_HOST "host"
#define LOCK_DATABASE "database"
#define LOCK_PREFIX "prefix"
#define LOCK_BACKUP_SLOT "backup-slot"
#define LOCK_LISTING_SLOT "listing-slot"

struct address lock_address(struct job *job, const char *type, const char *subject);
json_object *lock_new(struct job *job, const char *type, const char *subject);

/* Takes it for the job's instance if it is free, and says whether that has it now. */
bool lock_take(struct job *job, const char *type, const char *subject, enum freshness freshness,
               bool *held_r);

/* The same for any one of `count` slots, which are numbered from 0. */
bool lock_take_slot(struct job *job, const char *type, long count, bool *held_r);

/* Takes one that was `found` open, or absent. Loses the race if it is no longer so. */
bool lock_take_over(struct job *job, const char *type, const char *subject, json_object *found);

/* Whether the job's instance is the holder. `lock` may be NULL. */
bool lock_is_held(struct job *job, json_object *lock);

/* The locks of this type that the job's instance holds, by the cache. */
json_object *lock_list_held(struct job *job, const char *type);

/* Frees those, but for the one on `kept`, which may be NULL. */
bool lock_free(struct job *job, const char *type, const char *kept);

/* The same for an array of subjects to keep. */
bool lock_free_but(struct job *job, const char *type, json_object *kept);

/* Frees all that the instance holds, read live, but for those of `kept_types`. */
bool lock_free_all(struct job *job, const char *const *kept_types);

/* Live. NULL on failure. */
json_object *lock_list_all_held(struct job *job);
