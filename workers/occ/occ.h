/*
 * occ in an instance's pod. Each call takes a lock there and has a deadline there, since it
 * outlives a killed worker. It also checks the tenant's mark on the volume, and writes the first.
 */
#pragma once

#include "workers/job.h"

#define OCC_TENANT_NONE "none" /* a spare: the volume must carry no mark */
#define OCC_TENANT_ANY "any"   /* an instance that a person made: no check */

struct occ {
    struct job *job;
    const char *pod;
    const char *tenant; /* a binding's mark, or one of the above */

    /* Of the last call. */
    int exit_code;
    const char *output, *errors;
};

/* These fail only if occ did not run to its end; what it said is for the caller to judge. */
bool occ_run(struct occ *occ, const char *const *arguments);
bool occ_run_with_input(struct occ *occ, const char *input, const char *const *arguments);
bool occ_run_with_password(struct occ *occ, const char *password, const char *const *arguments);

/* Whether the last call exited 0 and printed this. */
bool occ_said(const struct occ *occ, const char *words);

/* Returns false, with the last call's complaint. `reason` may be NULL, as in error_set(). */
bool occ_complain(const struct occ *occ, const char *reason, const char *doing);

/* Makes the user's slow first login now. That it fails is only logged. */
bool occ_log_in(struct occ *occ, const char *username, const char *password);
