/* Choosing among an instance's backups. A list is as in status.backups.snapshots: newest first. */
#pragma once

#include <time.h>

#include "lib/base/json.h"

#define SNAPSHOT_LATEST "latest"

/* How many scheduled backups stay, as in restic. */
struct keep {
    long last, daily, weekly, monthly;
};

/* The one that a restore means by an id or SNAPSHOT_LATEST; NULL after a refusal. */
json_object *snapshots_resolve(json_object *list, const char *wanted, struct error *error);

/* The newest that lacks nothing, or NULL. */
json_object *snapshots_newest_whole(json_object *list);

/* The ids of those that are to go. One whose time cannot be read stays. */
json_object *snapshots_expired(struct arena *arena, json_object *list, struct keep keep,
                               time_t now);
