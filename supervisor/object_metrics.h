/* The metrics that follow from the objects, kept up change by change so that no scrape scans. */
#pragma once

#include "supervisor/routes.h"
#include "supervisor/supervisor.h"
#include "supervisor/tenant_metrics.h"

/* It dies with the arena. */
struct object_metrics *object_metrics_new(struct arena *arena, const struct supervisor *supervisor);

/* Call it after the cache has taken the change. `counts` may be NULL. */
void object_metrics_note(struct object_metrics *counts, const struct change *change);

const struct tenant_metrics *object_metrics_of_tenants(const struct object_metrics *counts);
