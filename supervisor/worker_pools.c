/* How many workers there are, and which gets what. */
#include "supervisor/worker_pools.h"

#include <math.h>
#include <sys/param.h>

#include "lib/base/backoff.h"
#include "lib/base/clock.h"
#include "lib/base/log.h"
#include "lib/base/text.h"
#include "supervisor/metrics.h"
#include "supervisor/timer.h"
#include "supervisor/worker.h"

#define IDLE_SECONDS 60.0 /* before a worker above `min` is dismissed */
#define CALM_SECONDS 10.0 /* without a crash, before earlier ones are forgotten */
#define FIRST_RESPAWN 0.05
#define LONGEST_RESPAWN 5.0
#define CRASHES_UNTIL_UNREADY 5

/* A standby keeps recent tasks so that they go first if it takes over; it then wakes all others. */
#define STANDBY_MEMORY_SECONDS 30.0

struct worker_pool {
    struct supervisor *supervisor;
    enum worker_kind kind;
    long min, max, max_waiting;
    LIST_HEAD(, worker) workers; /* newest first */
    unsigned crashes;
    double crashed_at;
    ev_timer throttle; /* runs while no worker may be started */
};

struct worker_pools {
    struct supervisor *supervisor;
    struct worker_pool pools[WORKER_KIND_COUNT];
    ev_prepare before_sleep;
    ev_timer tick;
    unsigned config_revision; /* that the pools' limits are from */
};

struct census {
    long spare; /* idle, or about to be */
    long busy;  /* as far as they count towards `max` */
    struct worker *idle;
};

static struct census take_census(const struct worker_pool *pool)
{
    struct census census = {0};
    long waiting = 0;
    struct worker *worker;

    LIST_FOREACH (worker, &pool->workers, siblings) {
        census.spare += worker->state == WORKER_IDLE || worker->state == WORKER_STARTING;
        /* The oldest, so that the others come to be dismissed. */
        if (worker->state == WORKER_IDLE)
            census.idle = worker;
        census.busy += worker->state == WORKER_BUSY ||
                       (worker->state == WORKER_WAITING && ++waiting > pool->max_waiting);
    }
    return census;
}

static const char *labels_of(struct arena *arena, const struct worker_pool *pool)
{
    return text_format(arena, "worker=\"%s\"", worker_programs[pool->kind]);
}

static void note_crash(struct worker_pool *pool)
{
    SCOPED_ARENA(arena);

    metrics_add(pool->supervisor->metrics, METRIC_WORKER_RESTARTS, labels_of(arena, pool), 1);
    if (clock_steady() - pool->crashed_at > CALM_SECONDS)
        pool->crashes = 0;
    pool->crashed_at = clock_steady();
    timer_set(&pool->throttle, backoff_delay(++pool->crashes, FIRST_RESPAWN, LONGEST_RESPAWN));
}

static void clear_out(struct worker_pool *pool)
{
    long present = take_census(pool).spare + take_census(pool).busy;

    for (struct worker *worker = LIST_FIRST(&pool->workers), *next; worker; worker = next) {
        next = LIST_NEXT(worker, siblings);
        bool idle = worker->state == WORKER_IDLE;
        worker->surplus &= present > pool->min;
        bool unused = worker->surplus || clock_steady() - worker->idle_since > IDLE_SECONDS;
        bool needless =
            present > pool->max || (present > pool->min && unused && take_census(pool).spare > 1);
        if ((idle && needless) ||
            (pool->supervisor->draining && (idle || worker->state == WORKER_STARTING))) {
            worker_dismiss(worker);
            present--;
        }
        /* Its socket closes before it can be reaped, and it must not be replaced unthrottled. */
        if (worker->crashed && !worker->crash_noted) {
            worker->crash_noted = true;
            /* It could start, so its job may be to blame. That backs off; no other need wait. */
            if (worker->busy_since > 0)
                pool->crashes = 0;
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

static void hand_out(struct worker_pool *pool)
{
    const struct supervisor *supervisor = pool->supervisor;
    struct places places = {pool->max, pool->max_waiting};

    for (struct worker *idle; (idle = take_census(pool).idle);) {
        struct task *task = queue_take(supervisor->queue, pool->kind, places);
        if (!task)
            return;
        const struct cached *subject =
            cache_find(supervisor->cache, job_kinds[task->job].subject, task->key);
        if (!subject)
            queue_finish(task, OUTCOME_DONE, 0);
        else if (queue_accepts_version(task, subject->version) && take_lock(supervisor, task))
            worker_assign(idle, task, subject);
    }
}

/* At least `min`, and within `max` always one more than is busy. */
static void staff(struct worker_pool *pool)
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

static void take_limits(struct worker_pool *pool)
{
    json_object *limits =
        json_at(json_at(pool->supervisor->config, "workers"), worker_programs[pool->kind]);
    bool fewer = json_integer(limits, "min", 1) < pool->min;
    struct worker *worker;

    pool->min = json_integer(limits, "min", 1);
    pool->max = json_integer(limits, "max", 1);
    pool->max_waiting = json_integer(limits, "maxWaiting", 0);
    LIST_FOREACH (worker, &pool->workers, siblings)
        worker->surplus |= fewer;
}

static bool keeps_crashing(const struct worker_pool *pool)
{
    const struct worker *worker;

    LIST_FOREACH (worker, &pool->workers, siblings)
        if (worker->state == WORKER_IDLE || worker->task)
            return false;
    return pool->crashes >= CRASHES_UNTIL_UNREADY &&
           clock_steady() - pool->crashed_at < CALM_SECONDS;
}

static void before_sleep(struct ev_loop *loop, ev_prepare *watcher, int events)
{
    struct worker_pools *all = watcher->data;
    struct supervisor *supervisor = all->supervisor;
    bool anyone_left = false;

    supervisor->failing_workers = NULL;
    array_each (pool, all->pools) {
        if (all->config_revision != supervisor->config_revision)
            take_limits(pool);
        clear_out(pool);
        if (supervisor->leading && supervisor->synced && !supervisor->cut_off &&
            !supervisor->draining)
            hand_out(pool);
        if (!supervisor->draining)
            staff(pool);
        if (keeps_crashing(pool))
            supervisor->failing_workers = worker_programs[pool->kind];
        anyone_left |= !LIST_EMPTY(&pool->workers);
    }
    all->config_revision = supervisor->config_revision;
    if (supervisor->draining && !anyone_left)
        ev_break(loop, EVBREAK_ALL);
}

void worker_pools_halt(struct worker_pools *all)
{
    struct worker *worker;

    array_each (pool, all->pools)
        LIST_FOREACH (worker, &pool->workers, siblings)
            if (worker->task)
                worker_halt(worker);
}

static size_t count_in(const struct worker_pool *pool, enum worker_state state)
{
    const struct worker *worker;
    size_t count = 0;

    LIST_FOREACH (worker, &pool->workers, siblings)
        count += worker->state == state;
    return count;
}

size_t worker_pools_busy(const struct worker_pools *all)
{
    size_t busy = 0;

    array_each (pool, all->pools)
        busy += count_in(pool, WORKER_BUSY) + count_in(pool, WORKER_WAITING);
    return busy;
}

void worker_pools_measure(const struct worker_pools *all)
{
    static const char *const states[] = {[WORKER_STARTING] = "starting",
                                         [WORKER_IDLE] = "idle",
                                         [WORKER_BUSY] = "busy",
                                         [WORKER_WAITING] = "waiting"};
    static const char *const priorities[PRIORITY_COUNT] = {"tenant", "normal", "background"};
    SCOPED_ARENA(arena);
    const struct supervisor *supervisor = all->supervisor;

    array_each (pool, all->pools) {
        const char *labels = labels_of(arena, pool);
        metrics_declare(supervisor->metrics, METRIC_WORKER_RESTARTS, labels);
        for (enum worker_state state = 0; state < COUNT_OF(states); state++)
            metrics_set(supervisor->metrics, METRIC_WORKERS,
                        text_format(arena, "%s,state=\"%s\"", labels, states[state]),
                        (double)count_in(pool, state));
        for (enum priority priority = 0; priority < PRIORITY_COUNT; priority++)
            metrics_set(supervisor->metrics, METRIC_QUEUE_DEPTH,
                        text_format(arena, "%s,priority=\"%s\"", labels, priorities[priority]),
                        supervisor->leading
                            ? (double)queue_depth(supervisor->queue, pool->kind, priority)
                            : 0);
    }
}

/* Waking the loop is all that this timer is for. */
static void wake_loop(struct ev_loop *loop, ev_timer *timer, int events)
{
}

/* It also wakes the loop, so that idle workers come to be dismissed. */
static void on_tick(struct ev_loop *loop, ev_timer *timer, int events)
{
    const struct supervisor *supervisor = timer->data;

    if (supervisor->synced && !supervisor->leading)
        queue_forget(supervisor->queue, clock_steady() - STANDBY_MEMORY_SECONDS);
}

static void stop(void *resource)
{
    struct worker_pools *all = resource;

    ev_prepare_stop(EV_DEFAULT, &all->before_sleep);
    ev_timer_stop(EV_DEFAULT, &all->tick);
    array_each (pool, all->pools) {
        ev_timer_stop(EV_DEFAULT, &pool->throttle);
        for (struct worker *worker = LIST_FIRST(&pool->workers), *next; worker; worker = next) {
            next = LIST_NEXT(worker, siblings);
            worker_free(worker);
        }
    }
}

struct worker_pools *worker_pools_start(struct arena *arena, struct supervisor *supervisor)
{
    struct worker_pools *all = arena_alloc(arena, sizeof *all);

    all->supervisor = supervisor;
    for (enum worker_kind kind = 0; kind < WORKER_KIND_COUNT; kind++) {
        all->pools[kind] = (struct worker_pool){supervisor, kind};
        ev_init(&all->pools[kind].throttle, wake_loop);
    }
    worker_declare_metrics(supervisor->metrics);
    ev_prepare_init(&all->before_sleep, before_sleep);
    all->before_sleep.data = all;
    ev_prepare_start(EV_DEFAULT, &all->before_sleep);
    ev_timer_init(&all->tick, on_tick, IDLE_SECONDS / 4, IDLE_SECONDS / 4);
    all->tick.data = supervisor;
    ev_timer_start(EV_DEFAULT, &all->tick);
    return arena_keep(arena, all, stop);
}
