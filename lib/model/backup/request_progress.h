/* What the status of a NextcloudBackup or NextcloudRestore says, by its instance's record. */
#pragma once

#include "lib/model/instance/health.h"
#include "lib/model/instance/record.h"

struct request_facts {
    json_object *request, *instance;
    json_object *target; /* the instance, or its Nextcloud */
    const struct record *record;
    long task_percent;
    const char *task_trouble; /* what keeps the Job's pod from starting, or NULL */
    time_t now;
};

struct request_progress {
    struct verdict verdict;
    long percent;
    json_object *result; /* further fields of its status, or NULL */
};

struct request_progress request_progress_judge(struct arena *arena,
                                               const struct request_facts *facts);
