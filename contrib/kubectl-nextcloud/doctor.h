/* The verb doctor: checks the cluster and the operator. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int doctor_run(struct session *session);
