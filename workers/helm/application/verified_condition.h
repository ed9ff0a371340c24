/* The condition ReleaseVerified: whether the stored release is what the operator stored. */
#pragma once

#include "workers/helm/application/application_run.h"

#define VERIFIED_CONDITION_UNPROVEN                                                               \
    "the stored release cannot be shown to come from this spec; until an upgrade has succeeded, " \
    "there is no rollback to it and none of its delete hooks run"

/* Publishes it at once. Call it before anything is put right, which leaves no trace to find. */
bool verified_condition_raise_alarm(struct application_run *run, const char *finding);

/* After a verification that has come to its end. */
void verified_condition_conclude(struct application_run *run);

/* In place of that: they say why there is no proof, unless the status has a verdict already. */
void verified_condition_put_off(struct application_run *run);
void verified_condition_report_failure(struct application_run *run); /* with the job's error */
bool verified_condition_has_verdict(const struct application_run *run);
