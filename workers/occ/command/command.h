/* The command job: runs one NextcloudCommand at most once, and deletes it when its time is up. */
#pragma once

#include "workers/job.h"

job_function command_job;

struct command_target {
    json_object *instance; /* NULL while there is none */
    const char *pod;       /* NULL while the command has to wait */
    enum reason reason;    /* for waiting */
    const char *message;
};

/* From the cache. Refuses if the target does not appear in time, or goes away. */
bool command_find_target(struct job *job, struct command_target *target_r);
