/* What no field has taken becomes helm.values, less all that must not or cannot stand there. */
#pragma once

#include "contrib/kubectl-nextcloud/from_values/translation.h"

void leftovers_settle(struct translation *translation);
