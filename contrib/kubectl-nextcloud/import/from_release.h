/* A Nextcloud that Helm has installed in this cluster, as --from-release names it. */
#pragma once

#include "contrib/kubectl-nextcloud/import/intake.h"
#include "contrib/kubectl-nextcloud/session.h"

/* Asks it, while its users go on working. The survey is in the session's arena. */
bool from_release_survey(struct session *session, struct survey *survey_r);

/* Its users are paused until this returns. */
bool from_release_read(struct session *session, struct intake *intake);
