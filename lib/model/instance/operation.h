/*
 * The operation in progress on an instance: work that goes on in the cluster after its job has
 * ended, and that no occ, release, restart or teardown may cut off. It is stored in the record, so
 * it outlives a worker and a failover. It blocks others until its holder ends it, or its deadline.
 */
#pragma once

#include <time.h>

#include "lib/base/json.h"

/* The release job, while it restarts the managed servers. */
#define HOLDER_RELEASE "release"

/* The backup job, for a backup or a restore. */
#define HOLDER_BACKUP "backup"

/* kubectl nextcloud export, which keeps renewing a short deadline. */
#define HOLDER_EXPORT "export"

/* The deadline of one whose end must never be assumed: the last second of the year 9999. */
#define OPERATION_NO_DEADLINE 253402300799L

struct operation {
    const char *name;   /* for people: "a restart of its database or Redis" */
    const char *holder; /* NULL if there is no operation */
    long deadline;      /* in seconds since 1970 */
};

/* Whether it is in force, and somebody else's. `asker` is NULL for one who never holds any. */
bool operation_blocks(const struct operation *operation, const char *asker, time_t now);

/* Whether this holder has begun one and not ended it. Past its deadline it only blocks nobody. */
bool operation_is_unfinished(const struct operation *operation, const char *holder);

/* "waits for NAME to end, at the latest at TIME", if it has a deadline. */
const char *operation_describe_wait(struct arena *arena, const struct operation *operation);
