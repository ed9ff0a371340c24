/*
 * Makes calls in an instance's pod, all through one exec. That holds a lock in the pod, where each
 * call also has its deadline, since it outlives a killed worker. The exec first checks the tenant's
 * mark on the volume, or writes the first.
 */
#pragma once

#include "lib/kube/exec.h"
#include "lib/model/instance/occ_steps/occ_call.h"
#include "workers/job.h"

#define OCC_TENANT_NONE "none" /* a spare: the volume must carry no mark */
#define OCC_TENANT_ANY "any"   /* an instance that a person made: no check */

struct occ_exec {
    struct job *job;
    struct address pod;
    const char *tenant;  /* a binding's mark, or one of the above */
    const char *purpose; /* for the API server's audit log */
    bool any_length;     /* output past the limit is dropped, rather than a failure */
    bool takes_no_lock;  /* for calls that only look, and that nobody is to wait for */

    /* Of the last call. */
    struct exec_result streams;
    bool timed_out;

    /* For occ_exec.c alone. */
    struct occ_connection *connection;
};

/*
 * Fails only if the call did not run to its end; what it printed is for the caller to judge. A call
 * that may take longer than usual moves the job's deadline.
 */
bool occ_exec_run(struct occ_exec *exec, const struct occ_call *call);

/* Lets PHP end in good order, and waits for that. A later call opens another exec. */
void occ_exec_close(struct occ_exec *exec);
