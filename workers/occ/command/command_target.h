/* Which instance a command is for, and whether it can run there yet. */
#pragma once

#include "workers/job.h"

struct command_target {
    json_object *instance; /* NULL while there is none */
    const char *pod;       /* NULL while the command has to wait */
    enum reason reason;    /* for waiting */
    const char *message;
};

/* Gives a pod only on a live look. Refuses if the target does not appear in time, or goes away. */
bool command_target_find(struct job *job, struct command_target *target_r);
