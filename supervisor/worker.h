/* One worker process as the supervisor sees it: its socket, its job and its deadline. */
#pragma once

#include "ipc/frame.h"
#include "supervisor/supervisor.h"

enum worker_state {
    WORKER_STARTING,
    WORKER_IDLE,
    WORKER_BUSY,
    WORKER_WAITING, /* busy for so long that it no longer counts towards its pool's `max` */
    WORKER_LEAVING,
    WORKER_ENDED, /* its pool may free it */
    WORKER_STATE_COUNT,
};

struct worker {
    enum worker_state state;
    struct task *task;
    double idle_since, busy_since;
    bool crashed;     /* it ended without having been dismissed */
    bool crash_noted; /* by its pool */
    bool surplus;     /* its pool's `min` was lowered, so it gets no time to idle */
    LIST_ENTRY(worker) siblings;

    /* Its own. */
    struct supervisor *supervisor;
    enum worker_kind kind;
    pid_t pid;
    int socket;
    struct buffer in, out;
    unsigned access_revision, config_revision;
    ev_io readable, writable;
    ev_child ended;
    ev_timer deadline, patience;
};

void worker_declare_metrics(struct metrics *metrics);

struct worker *worker_start(struct supervisor *supervisor, enum worker_kind kind,
                            struct error *error);

/* Gives an idle worker a task. Whatever happens to the worker, the task gets finished. */
void worker_assign(struct worker *worker, struct task *task, const struct cached *subject);

/* Lets an idle worker go. */
void worker_dismiss(struct worker *worker);

/* Kills a busy one with its children, which counts as no crash. Its job will be retried. */
void worker_halt(struct worker *worker);

/* Kills it with its children if it has not ended. */
void worker_free(struct worker *worker);
