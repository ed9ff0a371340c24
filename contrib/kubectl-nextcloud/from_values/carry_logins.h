/* The admin, the database, Redis, S3 and mail, each with a Secret for its login. */
#pragma once

#include "contrib/kubectl-nextcloud/from_values/translation.h"

void carry_logins(struct translation *translation);
