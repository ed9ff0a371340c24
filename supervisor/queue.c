/* Keyed, fair priority queues with back-off. */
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

TAILQ_HEAD(tasks, task);

struct lock {
    char *name;
    struct tasks parked;
};

/* One owner's tasks in a class. It exists while any of them waits or runs. */
struct line {
    char *owner;
    struct tasks waiting;
    struct load load;
    TAILQ_ENTRY(line) neighbours;
};

/* All that has one priority, for one kind of worker. */
struct class
{
    struct table lines;
    TAILQ_HEAD(, line) turns; /* the lines in which a task waits */
    size_t depth;
    unsigned passes; /* by other classes, while it had a task that could have run */
};

struct queue {
    queue_owner_function *owner_of;
    const void *context;
    struct table locks; /* those that are held */
    struct table tasks[JOB_KIND_COUNT];
    struct class classes[WORKER_KIND_COUNT][PRIORITY_COUNT];
    struct load loads[WORKER_KIND_COUNT][PRIORITY_COUNT];
};

struct queue *queue_new(queue_owner_function *owner_of, const void *context)
{
    struct queue *queue = memory_alloc(sizeof *queue);

    queue->owner_of = owner_of;
    queue->context = context;
    for (enum worker_kind worker = 0; worker < WORKER_KIND_COUNT; worker++)
        array_each (class, queue->classes[worker])
            TAILQ_INIT(&class->turns);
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

static void free_line(void *record)
{
    struct line *line = record;

    free(line->owner);
    free(line);
}

void queue_free(struct queue *queue)
{
    for (enum worker_kind worker = 0; worker < WORKER_KIND_COUNT; worker++)
        array_each (class, queue->classes[worker])
            table_clear(&class->lines, free_line);
    table_clear(&queue->locks, free_lock);
    for (enum job_kind job = 0; job < JOB_KIND_COUNT; job++)
        table_clear(&queue->tasks[job], free_task);
    free(queue);
}

static struct class *class_of(const struct task *task)
{
    return &task->queue->classes[job_kinds[task->job].worker][task->priority];
}

static struct line *line_for(const struct task *task)
{
    SCOPED_ARENA(arena);
    const char *owner = task->queue->owner_of(arena, task->queue->context, task->job, task->key);
    struct line *line = table_find(&class_of(task)->lines, owner);

    if (!line) {
        line = memory_alloc(sizeof *line);
        line->owner = memory_copy_text(owner);
        TAILQ_INIT(&line->waiting);
        table_add(&class_of(task)->lines, line);
    }
    return line;
}

static void line_up(struct task *task, enum priority priority)
{
    ev_timer_stop(EV_DEFAULT, &task->timer);
    task->state = TASK_WAITING;
    task->priority = priority;
    task->next_priority = PRIORITY_COUNT;
    task->lined_up_at = clock_steady();
    task->line = line_for(task);
    if (TAILQ_EMPTY(&task->line->waiting))
        TAILQ_INSERT_TAIL(&class_of(task)->turns, task->line, neighbours);
    TAILQ_INSERT_TAIL(&task->line->waiting, task, neighbours);
    class_of(task)->depth++;
}

static void stop_waiting(struct task *task)
{
    class_of(task)->depth--;
    TAILQ_REMOVE(&task->line->waiting, task, neighbours);
    if (TAILQ_EMPTY(&task->line->waiting))
        TAILQ_REMOVE(&class_of(task)->turns, task->line, neighbours);
}

static void add_load(struct task *task, struct load more)
{
    struct load *of_class = &task->queue->loads[job_kinds[task->job].worker][task->priority];

    of_class->running += more.running;
    of_class->slow += more.slow;
    task->line->load.running += more.running;
    task->line->load.slow += more.slow;
}

/* For a task that waits or runs. The caller gives it its next state. */
static void leave_line(struct task *task)
{
    if (task->state == TASK_WAITING)
        stop_waiting(task);
    else
        add_load(task, (struct load){-1, -task->is_slow});
    if (TAILQ_EMPTY(&task->line->waiting) && task->line->load.running == 0) {
        table_remove(&class_of(task)->lines, task->line);
        free_line(task->line);
    }
    task->line = NULL;
    task->is_slow = false;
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
        leave_line(task);
        line_up(task, priority);
    }
}

/* Only a line that holds a place is ever skipped, so this looks at no more lines than places. */
static struct line *next_line(const struct queue *queue, enum worker_kind worker,
                              enum priority priority, struct places places)
{
    struct line *line;

    if (places_admit_priority(places, queue->loads[worker], priority))
        TAILQ_FOREACH (line, &queue->classes[worker][priority].turns, neighbours)
            if (places_admit_owner(places, queue->loads[worker], line->load))
                return line;
    return NULL;
}

static struct task *start_first(struct line *line)
{
    struct task *task = TAILQ_FIRST(&line->waiting);
    struct class *class = class_of(task);

    TAILQ_REMOVE(&class->turns, line, neighbours);
    TAILQ_INSERT_TAIL(&class->turns, line, neighbours);
    class->passes = 0;
    stop_waiting(task);
    task->state = TASK_RUNNING;
    add_load(task, (struct load){.running = 1});
    return task;
}

struct task *queue_take(struct queue *queue, enum worker_kind worker, struct places places)
{
    struct line *next = NULL;
    unsigned most_passes = QUEUE_MOST_PASSES;

    for (enum priority priority = 0; priority < PRIORITY_COUNT; priority++) {
        struct line *line = next_line(queue, worker, priority, places);
        unsigned *passes = &queue->classes[worker][priority].passes;
        if (!next) {
            next = line;
        } else if (line && ++*passes > most_passes) {
            next = line;
            most_passes = *passes;
        }
    }
    return next ? start_first(next) : NULL;
}

void queue_note_slow(struct task *task)
{
    task->is_slow = true;
    add_load(task, (struct load){.slow = 1});
}

bool queue_lock(struct task *task, const char *name)
{
    struct lock *held = table_find(&task->queue->locks, name);

    if (held) {
        leave_line(task);
        task->state = TASK_PARKED;
        TAILQ_INSERT_TAIL(&held->parked, task, neighbours);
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
        TAILQ_REMOVE(&task->lock->parked, parked, neighbours);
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
    leave_line(task);
    task->next_priority = task->priority;
    rest(task, VERSION_POLL);
    return false;
}

void queue_finish(struct task *task, enum outcome outcome, double again_after)
{
    double jitter = 1 + random_fraction() / 4;
    double awaits_for = task->awaited_until - clock_steady();

    leave_line(task);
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
    return queue->classes[worker][priority].depth;
}

/* The line may go with its last task. */
static void forget_in(struct line *line, double before)
{
    for (struct task *task = TAILQ_FIRST(&line->waiting), *next; task && task->lined_up_at < before;
         task = next) {
        next = TAILQ_NEXT(task, neighbours);
        leave_line(task);
        discard(task);
    }
}

void queue_forget(struct queue *queue, double before)
{
    for (enum worker_kind worker = 0; worker < WORKER_KIND_COUNT; worker++) {
        array_each (class, queue->classes[worker]) {
            for (struct line *line = TAILQ_FIRST(&class->turns), *next; line; line = next) {
                next = TAILQ_NEXT(line, neighbours);
                forget_in(line, before);
            }
        }
    }
}
