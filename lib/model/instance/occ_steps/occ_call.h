/* One start of PHP in a Nextcloud pod, as data: what is to run, and what came of it. */
#pragma once

#include <time.h>

#include "lib/base/json.h"

enum occ_program {
    PROGRAM_OCC,
    PROGRAM_OCC_KEEPING_LIMITS, /* for listing and switching apps; see conf/keep-limits.php */
    PROGRAM_LOGIN,              /* first-login.php, which tries a login through WebDAV */
    PROGRAM_PROVIDERS,          /* providers.php, which does to user_oidc what occ cannot */
    PROGRAM_END_PAUSE,          /* end-pause.php, which lets users in */
    PROGRAM_STRANDED_APPS,      /* stranded-apps.php, which asks the store about another version */
};

struct occ_call {
    const char *const *arguments; /* occ's. They end up in a URL, so they hold no secret */
    enum occ_program program;
    const char *input;    /* on standard input */
    const char *password; /* or this, in the variable OC_PASS */
    int seconds;          /* 0 is two minutes */
};

struct occ_answer {
    int exit_code;
    const char *output, *errors;
    const char *gist; /* of both, as one short line that is fit for a message */
};
