/* Doctor's checks of the CRDs and the rights. */
#pragma once

#include "contrib/kubectl-nextcloud/finding.h"

struct finding doctor_install_check_definitions(struct visit *visit);
struct finding doctor_install_check_optional_kinds(struct visit *visit);
struct finding doctor_install_check_rights(struct visit *visit);
