/* The step of a teardown that erases an instance's objects and backups (erasure.h). */
#pragma once

#include "lib/model/instance/health.h"
#include "lib/model/instance/parts/erasure.h"
#include "workers/store.h"

struct bucket_cleanup {
    struct erasure_wishes wishes;
    json_object *effective;
    bool namespace_is_going; /* so that no Job can start there */
};

/*
 * For an instance whose release is gone. While the work is not done, `waiting_r` says why, and the
 * job is woken again. Once it is, `waiting_r` has no reason.
 */
bool bucket_cleanup_run(struct job *job, const struct bucket_cleanup *cleanup,
                        struct verdict *waiting_r);

/* Removes the Job and its keys, if it has begun and nothing is to be erased any more. */
bool bucket_cleanup_call_off(struct job *job, const struct bucket_cleanup *cleanup);
