/* Where the data comes from, as the command line says. Errors go to the session. */
#pragma once

#include "contrib/kubectl-nextcloud/import/intake.h"
#include "contrib/kubectl-nextcloud/session.h"

struct supply {
    struct session *session;
    const char *top; /* the folder in an archive that holds all else, once that is known */

    /* For showing progress. */
    double began, shown_at;
    long total, shown_percent;
};

/* Whether the flags name one source. */
bool supply_check_flags(json_object *given, struct error *error);

/* The flags' source in a few words. */
const char *supply_describe(const struct supply *supply);

/* Checks it, and changes nothing. The survey is in the session's arena. */
bool supply_survey(struct supply *supply, struct survey *survey_r);

/* Checks it once more while it packs it, and fails if that is not what the survey was of. */
bool supply_pack(struct supply *supply, const struct survey *survey, struct tar_writer *writer);
