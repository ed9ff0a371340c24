/* Keyed priority queues with back-off. */
#include "supervisor/queue.h"

#include <stdlib.h>
#include <sys/param.h>

#include "lib/base/backoff.h"
#include "lib/base/clock.h"
#include "lib/base/random.h"
#include "supervisor/table.h"
#include "supervisor/timer.h"

#define FIRST_RETRY 0.25
#define LONGEST_RETRY 120.0
#define FIRST_REMATCH 0.005
#define VERSION_POLL 0.05 /* since not every new version adds the task */

TAILQ_HEAD(line, task);

struct lock {
    char *name;
    struct line parked;
};

struct queue {
    struct table locks; /* those that are held */
    struct table tasks[JOB_KIND_COUNT];
    struct line lines[WORKER_KIND_COUNT][PRIORITY_COUNT];
};

struct queue *queue_new(void)
{
    struct queue *queue = memory_alloc(sizeof *queue);

    for (enum worker_kind worker = 0; worker < WORKER_KIND_COUNT; worker++)
        for (enum priority priority = 0; priority < PRIORITY_COUNT; priority++)
            TAILQ_INIT(&queue->lines[worker][priority]);
    return queue;
}

static void free_task(void *record)
{
    struct task *task = record;

    ev_timer_stop(EV_DEFAULT, &task->timer);
    free(task->key);
    free(task);
}

static void free_lock(void *record)
{
    struct lock *lock = record;

    free(lock->name);
    free(lock);
}

void queue_free(struct queue *queue)
{
    table_clear(&queue->locks, free_lock);
    for (enum job_kind job = 0; job < JOB_KIND_COUNT; job++)
        table_clear(&queue->tasks[job], free_task);
    free(queue);
}

static struct line *line_of(const struct task *task)
{
    return &task->queue->lines[job_kinds[task->job].worker][task->priority];
}

static void line_up(struct task *task, enum priority priority)
{
    ev_timer_stop(EV_DEFAULT, &task->timer);
    task->state = TASK_WAITING;
    task->priority = priority;
    task->next_priority = PRIORITY_COUNT;
    task->lined_up_at = clock_steady();
    TAILQ_INSERT_TAIL(line_of(task), task, line);
}

static void discard(struct task *task)
{
    table_remove(&task->queue->tasks[task->job], task);
    free_task(task);
}

static void on_due(struct ev_loop *loop, ev_timer *timer, int events)
{
    struct task *task = timer->data;
    enum priority priority = MIN(task->priority, task->next_priority);

    if (priority == PRIORITY_COUNT)
        discard(task);
    else
        line_up(task, priority);
}

static struct task *task_for(struct queue *queue, enum job_kind job, const char *key)
{
    struct task *task = table_find(&queue->tasks[job], key);

    if (!task) {
        task = memory_alloc(sizeof *task);
        *task = (struct task){.key = memory_copy_text(key),
                              .job = job,
                              .priority = PRIORITY_BACKGROUND,
                              .queue = queue,
                              .next_priority = PRIORITY_COUNT};
        ev_init(&task->timer, on_due);
        task->timer.data = task;
        table_add(&queue->tasks[job], task);
    }
    return task;
}

void queue_add(struct queue *queue, enum job_kind job, const char *key, enum priority priority)
{
    struct task *task = task_for(queue, job, key);

    if (task->state == TASK_RUNNING) {
        task->next_priority = MIN(task->next_priority, priority);
    } else if (task->state == TASK_RESTING) {
        line_up(task, MIN(task->next_priority, priority));
    } else if (task->state == TASK_PARKED) {
        task->priority = MIN(task->priority, priority);
    } else if (priority < task->priority) {
        TAILQ_REMOVE(line_of(task), task, line);
        line_up(task, priority);
    }
}

struct task *queue_take(struct queue *queue, enum worker_kind worker, enum priority at_least)
{
    for (enum priority priority = 0; priority <= at_least; priority++) {
        struct task *task = TAILQ_FIRST(&queue->lines[worker][priority]);
        if (task) {
            TAILQ_REMOVE(line_of(task), task, line);
            task->state = TASK_RUNNING;
            return task;
        }
    }
    return NULL;
}

bool queue_lock(struct task *task, const char *name)
{
    struct lock *held = table_find(&task->queue->locks, name);

    if (held) {
        task->state = TASK_PARKED;
        TAILQ_INSERT_TAIL(&held->parked, task, line);
        return false;
    }
    task->lock = memory_alloc(sizeof *task->lock);
    task->lock->name = memory_copy_text(name);
    TAILQ_INIT(&task->lock->parked);
    table_add(&task->queue->locks, task->lock);
    return true;
}

static void unlock(struct task *task)
{
    if (!task->lock)
        return;
    for (struct task *parked; (parked = TAILQ_FIRST(&task->lock->parked));) {
        TAILQ_REMOVE(&task->lock->parked, parked, line);
        line_up(parked, parked->priority);
    }
    table_remove(&task->queue->locks, task->lock);
    free_lock(task->lock);
    task->lock = NULL;
}

static void rest(struct task *task, double seconds)
{
    task->state = TASK_RESTING;
    timer_set(&task->timer, seconds);
}

void queue_await_version(struct task *task, long version, double at_most_seconds)
{
    task->awaited_version = version;
    task->awaited_until = clock_steady() + at_most_seconds;
}

bool queue_accepts_version(struct task *task, long version)
{
    if (version >= task->awaited_version || clock_steady() >= task->awaited_until) {
        task->awaited_until = 0;
        return true;
    }
    task->next_priority = task->priority;
    rest(task, VERSION_POLL);
    return false;
}

void queue_finish(struct task *task, enum outcome outcome, double again_after)
{
    double jitter = 1 + random_fraction() / 4;
    double awaits_for = task->awaited_until - clock_steady();

    unlock(task);
    task->races_lost = outcome == OUTCOME_STALE ? task->races_lost + 1 : 0;
    if (outcome != OUTCOME_STALE)
        task->failures = outcome == OUTCOME_RETRY ? task->failures + 1 : 0;

    if (task->next_priority != PRIORITY_COUNT) {
        line_up(task, task->next_priority);
    } else if (outcome == OUTCOME_STALE) {
        rest(task, backoff_delay(task->races_lost, FIRST_REMATCH, LONGEST_RETRY) * jitter);
    } else if (outcome == OUTCOME_RETRY) {
        rest(task, backoff_delay(task->failures, FIRST_RETRY, LONGEST_RETRY) * jitter);
    } else if (again_after > 0) {
        task->priority = PRIORITY_BACKGROUND;
        rest(task, again_after);
    } else if (awaits_for > 0) { /* it is kept only in case it is added meanwhile */
        task->priority = PRIORITY_COUNT;
        rest(task, awaits_for);
    } else {
        discard(task);
    }
}

size_t queue_depth(const struct queue *queue, enum worker_kind worker, enum priority priority)
{
    const struct task *task;
    size_t depth = 0;

    TAILQ_FOREACH (task, &queue->lines[worker][priority], line)
        depth++;
    return depth;
}

void queue_forget(struct queue *queue, double before)
{
    for (enum worker_kind worker = 0; worker < WORKER_KIND_COUNT; worker++) {
        array_each (line, queue->lines[worker]) {
            for (struct task *task = TAILQ_FIRST(line), *next; task && task->lined_up_at < before;
                 task = next) {
                next = TAILQ_NEXT(task, line);
                TAILQ_REMOVE(line, task, line);
                discard(task);
            }
        }
    }
}
