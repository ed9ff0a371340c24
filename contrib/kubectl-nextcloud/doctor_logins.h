/* doctor's check that tenants are apart, and that new ones will find a login of their own. */
#pragma once

#include "contrib/kubectl-nextcloud/finding.h"

struct finding doctor_logins_check(struct visit *visit);
struct finding doctor_logins_judge(struct visit *visit, json_object *pools, json_object *instances);
