/* Doctor's checks of the running operator. The first finds the leader, which the others need. */
#pragma once

#include "contrib/kubectl-nextcloud/finding.h"

struct finding doctor_operator_check_lease(struct visit *visit);
struct finding doctor_operator_check_helm(struct visit *visit);
struct finding doctor_operator_check_chart_source(struct visit *visit);
