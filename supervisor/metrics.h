/*
 * Prometheus metrics: the table of them, their series, and the text format.
 *
 * `labels` is a series' labels as they are printed, such as `kind="claim"`, or "". A value in it
 * that is not our own goes through metrics_escape().
 */
#pragma once

#include "lib/base/arena.h"

#define METRICS_PREFIX "nextcloud_operator_"

enum metric {
    METRIC_BUILD_INFO,
    METRIC_READY,
    METRIC_LEADER,
    METRIC_CONFIG_OK,
    METRIC_OBJECTS,
    METRIC_SPARES_AVAILABLE,
    METRIC_SPARES_WANTED,
    METRIC_SECRETS_FREE,
    METRIC_SHARING_LOGINS,
    METRIC_POOL_MISSES,
    METRIC_HANDOVER_TIME,
    METRIC_MISSING_APPS,
    METRIC_WITHOUT_BACKUPS,
    METRIC_QUEUE_DEPTH,
    METRIC_QUEUE_WAIT,
    METRIC_JOBS,
    METRIC_JOB_TIME,
    METRIC_WORKERS,
    METRIC_WORKER_RESTARTS,
    METRIC_COUNT,
};

/* They die with the arena. */
struct metrics *metrics_new(struct arena *arena);

void metrics_set(struct metrics *metrics, enum metric metric, const char *labels, double value);
void metrics_add(struct metrics *metrics, enum metric metric, const char *labels, double amount);
void metrics_observe(struct metrics *metrics, enum metric metric, const char *labels,
                     double seconds);

/* Makes a counter or histogram appear at zero, so that its first step shows as an increase. */
void metrics_declare(struct metrics *metrics, enum metric metric, const char *labels);

/*
 * Adds an object's share to a gauge, or with `sign` -1 takes it away again. The series goes with
 * the last share, so that what has been deleted leaves nothing behind.
 */
void metrics_share(struct metrics *metrics, enum metric metric, const char *labels, int sign,
                   double share);

const char *metrics_escape(struct arena *arena, const char *value);
const char *metrics_print(struct arena *arena, const struct metrics *metrics);
