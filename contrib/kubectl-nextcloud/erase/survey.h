/* Looking for a tenant's places. What the caller may not read becomes a place that is unknown. */
#pragma once

#include "contrib/kubectl-nextcloud/erase/erasure.h"
#include "contrib/kubectl-nextcloud/erase/tenant.h"

bool survey_find_tenant(struct erasure *erasure, struct tenant *tenant_r);

/* Adds all that the cluster knows of. It may be repeated. */
bool survey_cluster(struct erasure *erasure, const struct tenant *tenant);
