/*
 * A call in a Nextcloud pod, as data: what is to run, and what came of it. Calls share one start of
 * PHP, until one of them fails, changes config.php or runs alone.
 */
#pragma once

#include <time.h>

#include "lib/base/json.h"

/* Each is a file in workers/occ/exec/programs, which says what it reads and returns. */
enum occ_program {
    PROGRAM_OCC,
    PROGRAM_OCC_KEEPING_LIMITS, /* for listing and switching apps; see conf/keep-limits.php */
    PROGRAM_OCC_ALONE, /* for a command that is long, or changes the code, or is a user's */
    PROGRAM_SETTINGS,
    PROGRAM_WEB,
    PROGRAM_LOGIN,
    PROGRAM_MIMETYPES,
    PROGRAM_APP_TABLES,
    PROGRAM_FIRST_JOB,
    PROGRAM_PROVIDERS,
    PROGRAM_GROUPS,
    PROGRAM_THEMING,
    PROGRAM_LOCAL_ADDRESS,
    PROGRAM_END_PAUSE,
    PROGRAM_STRANDED_APPS,
    PROGRAM_HEALTH,
    PROGRAM_USAGE,
};

struct occ_call {
    const char *const *arguments; /* occ's. They are logged, so they hold no secret */
    enum occ_program program;
    const char *input;    /* JSON for the program */
    const char *password; /* in the variable OC_PASS */
    int seconds;          /* 0 is two minutes */
    bool fresh_start;     /* for the commands of an app that an earlier call may have enabled */
};

struct occ_answer {
    int exit_code;
    const char *output, *errors;
    const char *gist; /* of both, as one short line that is fit for a message */
};

/* Its occ command, or the name of its program. */
const char *occ_call_name(const struct occ_call *call);
