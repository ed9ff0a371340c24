/* The instance job's part in helm.values. */
#pragma once

#include "workers/pool/instance/instance_run.h"

/*
 * Refuses values that cannot take effect, but for those that the instance was running with before
 * they were checked. The condition ValuesAccepted names those, and any that the chart does not
 * read.
 */
bool values_review_check(struct instance_run *run);

/* Makes the Secret of the metrics exporter, if the values ask for that. */
bool values_review_provide_token(struct instance_run *run);
