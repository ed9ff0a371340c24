/* Doctor's checks of what instances need from the cluster. */
#pragma once

#include "contrib/kubectl-nextcloud/finding.h"

struct finding doctor_cluster_check_storage_class(struct visit *visit);
struct finding doctor_cluster_check_ingress_class(struct visit *visit);
struct finding doctor_cluster_check_pools(struct visit *visit);
