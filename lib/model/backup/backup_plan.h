/*
 * What the backup job does next for an instance that has no task under way. A rollback comes first,
 * then an upgrade's backup, then people's requests in their order, and last what is due by itself.
 */
#pragma once

#include "lib/model/backup/backup_settings.h"

struct backup_facts {
    json_object *instance;
    const struct record *record;
    struct backup_settings settings;
    json_object *backup, *restore; /* the oldest waiting request of each kind, or NULL */
    json_object *served;           /* the request that the record names, or NULL if it is gone */
    bool is_stopped;               /* no pod of Nextcloud's is left */
    const char *random;            /* for a new task's id */
    long verify_every;             /* in seconds */
    time_t now;
};

struct backup_plan {
    struct record record; /* as it is to be saved, perhaps with a new task */
    bool takes_turn;      /* that task is background work, and needs a slot */
    time_t next;          /* when to decide again if nothing changes, or 0 */
};

struct backup_plan backup_plan_decide(struct arena *arena, const struct backup_facts *facts);

/* The record's operation in progress, once its task or restore has changed. */
struct operation backup_plan_operation(const struct record *record, time_t now);
