/*
 * Jobs that are to run, by kind and key. A key waits at most once and never runs twice at a time;
 * one that is added while it runs runs once more afterwards. Timers are on the default loop.
 */
#pragma once

#include <ev.h>
#include <sys/queue.h>

#include "ipc/messages.h"

enum priority { PRIORITY_TENANT, PRIORITY_NORMAL, PRIORITY_BACKGROUND, PRIORITY_COUNT };

struct task {
    char *key;
    enum job_kind job;
    enum priority priority;
    unsigned failures;  /* in a row */
    double lined_up_at; /* on the steady clock */

    /* The queue's own. */
    struct queue *queue;
    enum { TASK_RESTING, TASK_WAITING, TASK_PARKED, TASK_RUNNING } state;
    struct lock *lock;           /* that it holds */
    enum priority next_priority; /* for its next run; PRIORITY_COUNT if none was asked for */
    unsigned races_lost;
    long awaited_version;
    double awaited_until;
    ev_timer timer;
    TAILQ_ENTRY(task) line;
};

struct queue *queue_new(void);
void queue_free(struct queue *queue);

void queue_add(struct queue *queue, enum job_kind job, const char *key, enum priority priority);

/* The next such task that is at least this urgent, or NULL. It now counts as running. */
struct task *queue_take(struct queue *queue, enum worker_kind worker, enum priority at_least);

/*
 * Gives a task that was just taken the named lock, until it is finished. If another has that, it
 * returns false, and the task is the caller's no longer: it lines up again when the lock is free.
 */
bool queue_lock(struct task *task, const char *name);

/* Asks, of a task that runs, that its next run get this version of its object or a later one. */
void queue_await_version(struct task *task, long version, double at_most_seconds);

/*
 * Whether a task that was just taken may run on this version. If not, it is the caller's no
 * longer: it lines up again in a moment, or when it is added.
 */
bool queue_accepts_version(struct task *task, long version);

/* Ends a run, after which `task` is the caller's no longer. `again_after` is seconds, or 0. */
void queue_finish(struct task *task, enum outcome outcome, double again_after);

/* How many wait for such a worker. */
size_t queue_depth(const struct queue *queue, enum worker_kind worker, enum priority priority);

/* Drops those that have waited since before this time. */
void queue_forget(struct queue *queue, double before);
