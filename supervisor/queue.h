/*
 * Jobs that are to run, by kind and key. A key waits at most once and never runs twice at a time;
 * one that is added while it runs runs once more afterwards. Timers are on the default loop.
 *
 * Each owner has a line for each kind of worker and priority. The lines of one priority take turns.
 * A more urgent priority goes first, but passes another only a few times in a row.
 */
#pragma once

#include <ev.h>
#include <sys/queue.h>

#include "ipc/messages.h"
#include "supervisor/places.h"

enum { QUEUE_MOST_PASSES = 3 };

struct task {
    char *key;
    enum job_kind job;
    enum priority priority;
    unsigned failures;  /* in a row */
    long memo;          /* from one run to the next; see workers/job.h */
    double lined_up_at; /* on the steady clock */

    /* The queue's own. */
    struct queue *queue;
    enum { TASK_RESTING, TASK_WAITING, TASK_PARKED, TASK_RUNNING } state;
    bool is_slow;
    struct line *line;           /* while it waits or runs */
    struct lock *lock;           /* that it holds */
    enum priority next_priority; /* for its next run; PRIORITY_COUNT if none was asked for */
    unsigned races_lost;
    long awaited_version;
    double awaited_until;
    ev_timer timer;
    TAILQ_ENTRY(task) neighbours;
};

/* Names whom a job is for. It is asked each time that a task lines up. */
typedef const char *queue_owner_function(struct arena *arena, const void *context,
                                         enum job_kind job, const char *key);

struct queue *queue_new(queue_owner_function *owner_of, const void *context);
void queue_free(struct queue *queue);

void queue_add(struct queue *queue, enum job_kind job, const char *key, enum priority priority);

/* The next task that may have one of these places, or NULL. It now counts as running. */
struct task *queue_take(struct queue *queue, enum worker_kind worker, struct places places);

/* Says, once, that a task has run for so long that it should make room for others. */
void queue_note_slow(struct task *task);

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

/* Drops those that have waited since before this time. It walks through all lines. */
void queue_forget(struct queue *queue, double before);
