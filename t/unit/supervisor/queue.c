/* The queue: priorities, one run for each key, and back-off. */
#include "t/unit/harness.h"

#include "supervisor/queue.h"

static struct task *take(struct queue *queue)
{
    return queue_take(queue, WORKER_POOL, PRIORITY_BACKGROUND);
}

static json_object *drain(struct arena *arena, struct queue *queue, enum priority at_least)
{
    json_object *keys = tree("[]");

    for (struct task *task; (task = queue_take(queue, WORKER_POOL, at_least));) {
        json_append(keys, json_string(arena, task->key));
        queue_finish(task, OUTCOME_DONE, 0);
    }
    return keys;
}

TEST(urgent_first_then_in_order_and_each_once)
{
    struct queue *queue = queue_new();

    queue_add(queue, JOB_RELEASE, "for-helm", PRIORITY_TENANT);
    queue_add(queue, JOB_POOL, "last", PRIORITY_BACKGROUND);
    queue_add(queue, JOB_CLAIM, "raised", PRIORITY_BACKGROUND);
    queue_add(queue, JOB_POOL, "normal", PRIORITY_NORMAL);
    queue_add(queue, JOB_CLAIM, "first", PRIORITY_TENANT);
    queue_add(queue, JOB_CLAIM, "raised", PRIORITY_TENANT);
    queue_add(queue, JOB_CLAIM, "first", PRIORITY_BACKGROUND);
    expect_json(drain(arena, queue, PRIORITY_TENANT), "[first, raised]");
    expect_json(drain(arena, queue, PRIORITY_BACKGROUND), "[normal, last]");
    queue_free(queue);
}

TEST(added_while_running_runs_once_more_afterwards)
{
    struct queue *queue = queue_new();

    queue_add(queue, JOB_CLAIM, "a", PRIORITY_BACKGROUND);
    struct task *task = take(queue);
    queue_add(queue, JOB_CLAIM, "a", PRIORITY_TENANT);
    queue_add(queue, JOB_CLAIM, "a", PRIORITY_NORMAL);
    expect(!take(queue));
    queue_finish(task, OUTCOME_REFUSED, 0);
    expect_json(drain(arena, queue, PRIORITY_TENANT), "[a]");
    queue_free(queue);
}

static struct task *finished_ahead_of_the_cache(struct queue *queue, double at_most_seconds)
{
    queue_add(queue, JOB_CLAIM, "a", PRIORITY_BACKGROUND);
    struct task *task = take(queue);
    expect(queue_accepts_version(task, 6));
    queue_await_version(task, 7, at_most_seconds);
    queue_finish(task, OUTCOME_DONE, 0);
    return task;
}

TEST(a_run_waits_for_the_version_that_the_last_one_knew_and_keeps_its_priority)
{
    struct queue *queue = queue_new();
    struct task *task = finished_ahead_of_the_cache(queue, 3600);

    queue_add(queue, JOB_CLAIM, "a", PRIORITY_TENANT);
    expect(take(queue) == task && !queue_accepts_version(task, 6));
    expect(!take(queue));

    ev_run(EV_DEFAULT, EVRUN_ONCE);
    expect(queue_take(queue, WORKER_POOL, PRIORITY_TENANT) == task);
    expect(!queue_accepts_version(task, 6));

    queue_add(queue, JOB_CLAIM, "a", PRIORITY_BACKGROUND);
    expect(queue_take(queue, WORKER_POOL, PRIORITY_TENANT) == task);
    expect(queue_accepts_version(task, 7));
    queue_finish(task, OUTCOME_DONE, 0);
    expect(!take(queue));
    queue_free(queue);
}

TEST(a_version_is_not_awaited_for_ever)
{
    struct queue *queue = queue_new();

    queue_add(queue, JOB_CLAIM, "a", PRIORITY_NORMAL);
    struct task *task = take(queue);
    queue_add(queue, JOB_CLAIM, "a", PRIORITY_NORMAL);
    queue_await_version(task, 7, 0);
    queue_finish(task, OUTCOME_DONE, 0);
    expect(take(queue) == task && queue_accepts_version(task, 6));
    queue_free(queue);
}

TEST(awaiting_a_version_asks_for_no_run)
{
    struct queue *queue = queue_new();
    struct task *task = finished_ahead_of_the_cache(queue, 3600);

    expect(ev_is_active(&task->timer));
    ev_invoke(EV_DEFAULT, &task->timer, EV_TIMER);
    expect(!take(queue));
    queue_free(queue);
}

TEST(failures_back_off_until_a_change_comes)
{
    struct queue *queue = queue_new();
    double earlier = 0;

    for (unsigned failures = 0; failures < 30; failures++) {
        queue_add(queue, JOB_CLAIM, "a", PRIORITY_NORMAL);
        struct task *task = take(queue);
        expect_number(task->failures, failures);
        queue_finish(task, OUTCOME_RETRY, 0);
        expect(!take(queue));
        /* Looking at the timer spares us the wait. */
        double delay = ev_timer_remaining(EV_DEFAULT, &task->timer);
        expect(delay > earlier || delay > 119);
        expect(delay < 151);
        earlier = delay;
    }
    queue_free(queue);
}

TEST(what_each_outcome_brings)
{
    static const struct {
        const char *name;
        double again_after;
        enum outcome outcome;
        int failures; /* at the next run; -1 if there is none */
    } rows[] = {
        {"done", 0, OUTCOME_DONE, -1},        {"refused", 0, OUTCOME_REFUSED, -1},
        {"again", 0.001, OUTCOME_DONE, 0},    {"refused for now", 0.001, OUTCOME_REFUSED, 0},
        {"lost a race", 0, OUTCOME_STALE, 0}, {"retry", 0, OUTCOME_RETRY, 1},
    };

    array_each (row, rows) {
        struct queue *queue = queue_new();
        about(row->name);
        queue_add(queue, JOB_CLAIM, "a", PRIORITY_NORMAL);
        queue_finish(take(queue), row->outcome, row->again_after);
        ev_run(EV_DEFAULT, 0);
        struct task *next = take(queue);
        expect_number(next ? (int)next->failures : -1, row->failures);
        queue_free(queue);
    }
}

TEST(a_lock_parks_the_others_until_its_holder_ends_however_it_does)
{
    static const enum outcome outcomes[] = {OUTCOME_DONE, OUTCOME_REFUSED, OUTCOME_RETRY};

    array_each (ending, outcomes) {
        struct queue *queue = queue_new();
        for (const char *const *key = TEXTS("holder", "early", "raised", "other"); *key; key++)
            queue_add(queue, JOB_CLAIM, *key, PRIORITY_NORMAL);
        struct task *holder = take(queue);
        expect(queue_lock(holder, "a"));
        expect(!queue_lock(take(queue), "a"));
        expect(!queue_lock(take(queue), "a"));
        expect(queue_lock(take(queue), "b"));

        queue_add(queue, JOB_CLAIM, "raised", PRIORITY_TENANT);
        expect(!take(queue));
        queue_finish(holder, *ending, 0);
        struct task *next = take(queue);
        expect_text(next->key, "raised");
        expect(queue_lock(next, "a"));
        expect_json(drain(arena, queue, PRIORITY_BACKGROUND), "[early]");
        queue_free(queue);
    }
}
