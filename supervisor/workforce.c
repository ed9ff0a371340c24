/* How many workers there are, and which gets what. */
#include "supervisor/workforce.h"

#include <math.h>
#include <sys/param.h>

#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "supervisor/worker.h"

#define IDLE_SECONDS 60.0 /* before a worker above `min` is dismissed */
#define CALM_SECONDS 10.0 /* without a crash, before earlier ones are forgotten */
#define FIRST_RESPAWN 0.05
#define LONGEST_RESPAWN 5.0

struct pool {
    struct supervisor *supervisor;
    enum worker_kind kind;
    long min, max, max_waiting;
    LIST_HEAD(, worker) workers; /* newest first */
    unsigned crashes;
    double crashed_at;
    ev_timer throttle; /* runs while no worker may be started */
};

struct workforce {
    struct supervisor *supervisor;
    struct pool pools[WORKER_KIND_COUNT];
    ev_prepare before_sleep;
    ev_timer tick;
};

struct census {
    long spare;      /* idle, or about to be */
    long busy;       /* as far as they count towards `max` */
    long background; /* those of them that are not working for a tenant */
    struct worker *idle;
};

static struct census take_census(const struct pool *pool)
{
    struct census census = {0};
    long waiting = 0;
    struct worker *worker;

    LIST_FOREACH (worker, &pool->workers, siblings) {
        census.spare += worker->state == WORKER_IDLE || worker->state == WORKER_STARTING;
        /* The oldest, so that the others come to be dismissed. */
        if (worker->state == WORKER_IDLE)
            census.idle = worker;
        if (worker->state == WORKER_BUSY ||
            (worker->state == WORKER_WAITING && ++waiting > pool->max_waiting)) {
            census.busy++;
            census.background += worker->task->priority != PRIORITY_TENANT;
        }
    }
    return census;
}

static void note_crash(struct pool *pool)
{
    if (clock_steady() - pool->crashed_at > CALM_SECONDS)
        pool->crashes = 0;
    pool->crashed_at = clock_steady();
    ev_timer_stop(EV_DEFAULT, &pool->throttle);
    ev_timer_set(&pool->throttle, backoff_delay(++pool->crashes, FIRST_RESPAWN, LONGEST_RESPAWN),
                 0);
    ev_timer_start(EV_DEFAULT, &pool->throttle);
}

static void clear_out(struct pool *pool)
{
    long present = take_census(pool).spare + take_census(pool).busy;

    for (struct worker *worker = LIST_FIRST(&pool->workers), *next; worker; worker = next) {
        next = LIST_NEXT(worker, siblings);
        bool idle = worker->state == WORKER_IDLE;
        bool needless =
            present > pool->max || (present > pool->min && take_census(pool).spare > 1 &&
                                    clock_steady() - worker->idle_since > IDLE_SECONDS);
        if ((idle && needless) ||
            (pool->supervisor->draining && (idle || worker->state == WORKER_STARTING))) {
            worker_dismiss(worker);
            present--;
        }
        /* Its socket closes before it can be reaped, and it must not be replaced unthrottled. */
        if (worker->crashed && !worker->crash_noted) {
            worker->crash_noted = true;
            note_crash(pool);
        }
        if (worker->state == WORKER_ENDED) {
            LIST_REMOVE(worker, siblings);
            worker_free(worker);
        }
    }
}

/* An instance's jobs lock its key; a command locks that of the instance which it has found. */
static bool take_lock(const struct supervisor *supervisor, struct task *task)
{
    const struct job_info *job = &job_kinds[task->job];
    const char *instance =
        job->subject == KIND_INSTANCE
            ? task->key
            : cache_link_target(supervisor->cache, job->subject, task->key, LINK_INSTANCE);

    return !job->exclusive || !instance || queue_lock(task, instance);
}

static void hand_out(struct pool *pool)
{
    const struct supervisor *supervisor = pool->supervisor;

    for (struct census census; (census = take_census(pool)).idle && census.busy < pool->max;) {
        /* The last place is kept for a tenant. */
        bool reserved = pool->max > 1 && census.background >= pool->max - 1;
        struct task *task = queue_take(supervisor->queue, pool->kind,
                                       reserved ? PRIORITY_TENANT : PRIORITY_BACKGROUND);
        if (!task)
            return;
        const struct cached *subject =
            cache_find(supervisor->cache, job_kinds[task->job].subject, task->key);
        if (!subject)
            queue_finish(task, OUTCOME_DONE, 0);
        else if (take_lock(supervisor, task))
            worker_assign(census.idle, task, subject->text);
    }
}

/* At least `min`, and within `max` always one more than is busy. */
static void staff(struct pool *pool)
{
    struct census census = take_census(pool);
    long wanted = MIN(MAX(pool->min, census.busy + 1), pool->max);
    struct error error;

    for (long present = census.busy + census.spare;
         present < wanted && !ev_is_active(&pool->throttle); present++) {
        struct worker *worker = worker_start(pool->supervisor, pool->kind, &error);
        if (worker) {
            LIST_INSERT_HEAD(&pool->workers, worker, siblings);
        } else {
            log_warning("%s", error.text);
            note_crash(pool);
        }
    }
}

static void before_sleep(struct ev_loop *loop, ev_prepare *watcher, int events)
{
    struct workforce *workforce = watcher->data;
    const struct supervisor *supervisor = workforce->supervisor;
    bool anyone_left = false;

    array_each (pool, workforce->pools) {
        clear_out(pool);
        if (supervisor->synced && !supervisor->cut_off && !supervisor->draining)
            hand_out(pool);
        if (!supervisor->draining)
            staff(pool);
        anyone_left |= !LIST_EMPTY(&pool->workers);
    }
    if (supervisor->draining && !anyone_left)
        ev_break(loop, EVBREAK_ALL);
}

/* Waking the loop is all that these timers are for. */
static void wake_loop(struct ev_loop *loop, ev_timer *timer, int events)
{
}

static void stop(void *resource)
{
    struct workforce *workforce = resource;

    ev_prepare_stop(EV_DEFAULT, &workforce->before_sleep);
    ev_timer_stop(EV_DEFAULT, &workforce->tick);
    array_each (pool, workforce->pools) {
        ev_timer_stop(EV_DEFAULT, &pool->throttle);
        for (struct worker *worker = LIST_FIRST(&pool->workers), *next; worker; worker = next) {
            next = LIST_NEXT(worker, siblings);
            worker_free(worker);
        }
    }
}

void workforce_start(struct arena *arena, struct supervisor *supervisor)
{
    struct workforce *workforce = arena_alloc(arena, sizeof *workforce);

    workforce->supervisor = supervisor;
    for (enum worker_kind kind = 0; kind < WORKER_KIND_COUNT; kind++) {
        json_object *limits =
            json_at(json_at(supervisor->config, "workers"), worker_programs[kind]);
        struct pool *pool = &workforce->pools[kind];
        *pool =
            (struct pool){supervisor, kind, json_integer(limits, "min", 1),
                          json_integer(limits, "max", 1), json_integer(limits, "maxWaiting", 0)};
        ev_init(&pool->throttle, wake_loop);
    }
    ev_prepare_init(&workforce->before_sleep, before_sleep);
    workforce->before_sleep.data = workforce;
    ev_prepare_start(EV_DEFAULT, &workforce->before_sleep);
    ev_timer_init(&workforce->tick, wake_loop, IDLE_SECONDS / 4, IDLE_SECONDS / 4);
    ev_timer_start(EV_DEFAULT, &workforce->tick);
    arena_keep(arena, workforce, stop);
}
