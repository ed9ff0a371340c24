/* Whether all is in place for a task's Job. */
#pragma once

#include "lib/model/instance/record.h"

struct readiness_facts {
    json_object *instance;
    const struct record *record;                                           /* whole */
    json_object *deployment, *volume, *database_volume, *database, *redis; /* each may be NULL */
    json_object *earlier_pods; /* of other tasks, that have not ended */
    bool is_stopped;           /* no pod of Nextcloud's is left; only if the task needs that */
    time_t now;
};

/* Whether it runs only while Nextcloud has no pods. */
bool task_readiness_needs_stop(const struct backup_task *task);

/* Whether the record has work for which the managed servers run, even while it is suspended. */
bool task_readiness_needs_servers(const struct record *record, time_t now);

/* Whether the pod of a backup keeps a ReadWriteOnce volume from Nextcloud's, which is among `pods`.
 */
bool task_readiness_is_in_the_way(const struct record *record, json_object *own_pod,
                                  json_object *pods);

/* Refuses, and names what is missing, if that will not come or has not come for minutes. */
bool task_readiness_check(const struct readiness_facts *facts, bool *is_ready_r,
                          struct error *error);
