/*
 * occ in an instance's pod. Each call takes a lock there and has a deadline there, since it
 * outlives a killed worker. It also checks the tenant's mark on the volume, and writes the first.
 */
#pragma once

#include "lib/kube/exec.h"
#include "workers/job.h"

#define OCC_TENANT_NONE "none" /* a spare: the volume must carry no mark */
#define OCC_TENANT_ANY "any"   /* an instance that a person made: no check */

struct occ {
    struct job *job;
    struct address pod;
    const char *tenant; /* a binding's mark, or one of the above */
    int seconds;        /* for each call; 0 is two minutes, and more moves the job's deadline */
    bool any_length;    /* output past the limit is dropped, rather than a failure */

    /* Of the last call. */
    int exit_code;
    bool timed_out;
    const char *output, *errors;
    struct exec_result streams;
};

/* These fail only if occ did not run to its end; what it said is for the caller to judge. */
bool occ_run(struct occ *occ, const char *const *arguments);
bool occ_run_list(struct occ *occ, json_object *arguments);
bool occ_run_with_input(struct occ *occ, const char *input, const char *const *arguments);
bool occ_run_with_password(struct occ *occ, const char *password, const char *const *arguments);

/* For listing, enabling and disabling apps; see conf/keep-limits.php. */
bool occ_run_keeping_limits(struct occ *occ, const char *const *arguments);

/* For what occ cannot do: PHP of ours, which reads its order as JSON from standard input. */
bool occ_run_php(struct occ *occ, const char *code, json_object *order);

/* Whether the last call exited 0 and printed this. */
bool occ_said(const struct occ *occ, const char *words);

/* What the last call printed, as one short line without a stack trace. */
const char *occ_words(const struct occ *occ);

/* Returns false, with those words. `reason` may be NULL, as in error_set(). */
bool occ_complain(const struct occ *occ, enum reason reason, const char *doing);

/* Tries a login through WebDAV. The output is then the status line of the answer. */
bool occ_log_in(struct occ *occ, const char *username, const char *password);
