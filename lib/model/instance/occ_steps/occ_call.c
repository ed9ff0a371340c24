/* The names of calls. */
#include "lib/model/instance/occ_steps/occ_call.h"

const char *occ_call_name(const struct occ_call *call)
{
    static const char *const names[] = {
        [PROGRAM_SETTINGS] = "settings",
        [PROGRAM_LOGIN] = "login",
        [PROGRAM_MIMETYPES] = "mimetypes",
        [PROGRAM_PROVIDERS] = "providers",
        [PROGRAM_GROUPS] = "groups",
        [PROGRAM_THEMING] = "theming",
        [PROGRAM_LOCAL_ADDRESS] = "local-address",
        [PROGRAM_END_PAUSE] = "end-pause",
        [PROGRAM_STRANDED_APPS] = "stranded-apps",
        [PROGRAM_WEB] = "web",
        [PROGRAM_APP_TABLES] = "app-tables",
        [PROGRAM_FIRST_JOB] = "first-job",
        [PROGRAM_HEALTH] = "health",
        [PROGRAM_USAGE] = "usage",
    };

    return names[call->program] ? names[call->program] : call->arguments[0];
}
