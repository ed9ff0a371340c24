/* The queue: priorities, turns, one run for each key, and back-off. */
#include "t/unit/harness.h"

#include "supervisor/queue.h"

static const char *first_letter(struct arena *arena, const void *context, enum job_kind job,
                                const char *key)
{
    return text_copy(arena, key, 1);
}

static struct task *take(struct queue *queue)
{
    return queue_take(queue, WORKER_POOL, (struct places){.max = 100});
}

static json_object *drain(struct arena *arena, struct queue *queue)
{
    json_object *keys = tree("[]");

    for (struct task *task; (task = take(queue));) {
        json_append(keys, json_string(arena, task->key));
        queue_finish(task, OUTCOME_DONE, 0);
    }
    return keys;
}

TEST(urgent_first_then_in_order_and_each_once)
{
    struct queue *queue = queue_new(first_letter, NULL);

    queue_add(queue, JOB_RELEASE, "for-helm", PRIORITY_TENANT);
    queue_add(queue, JOB_POOL, "last", PRIORITY_BACKGROUND);
    queue_add(queue, JOB_CLAIM, "raised", PRIORITY_BACKGROUND);
    queue_add(queue, JOB_POOL, "normal", PRIORITY_NORMAL);
    queue_add(queue, JOB_CLAIM, "first", PRIORITY_TENANT);
    queue_add(queue, JOB_CLAIM, "raised", PRIORITY_TENANT);
    queue_add(queue, JOB_CLAIM, "first", PRIORITY_BACKGROUND);
    expect_number(queue_depth(queue, WORKER_POOL, PRIORITY_TENANT), 2);
    expect_json(drain(arena, queue), "[first, raised, normal, last]");
    queue_free(queue);
}

static void add_all(struct queue *queue, enum priority priority, const char *const *keys)
{
    for (; *keys; keys++)
        queue_add(queue, JOB_CLAIM, *keys, priority);
}

TEST(owners_take_turns)
{
    struct queue *queue = queue_new(first_letter, NULL);

    add_all(queue, PRIORITY_TENANT, TEXTS("a1", "a2", "a3", "a4", "b1", "b2", "c1"));
    expect_json(drain(arena, queue), "[a1, b1, c1, a2, b2, a3, a4]");
    queue_free(queue);
}

TEST(no_priority_is_passed_for_ever)
{
    struct queue *queue = queue_new(first_letter, NULL);

    add_all(queue, PRIORITY_BACKGROUND, TEXTS("b1", "b2"));
    add_all(queue, PRIORITY_NORMAL, TEXTS("n1", "n2"));
    add_all(queue, PRIORITY_TENANT, TEXTS("t1", "t2", "t3", "t4", "t5", "t6"));
    expect_json(drain(arena, queue), "[t1, t2, t3, n1, b1, t4, t5, n2, b2, t6]");
    queue_free(queue);
}

TEST(jobs_that_hang_leave_places_to_other_owners_and_to_their_own_tenants)
{
    struct queue *queue = queue_new(first_letter, NULL);
    struct places places = {8, 32};
    int hung = 0;

    for (int i = 0; i < 200; i++)
        queue_add(queue, JOB_COMMAND, text_format(arena, "a%d", i), PRIORITY_NORMAL);
    for (struct task *task; (task = queue_take(queue, WORKER_OCC, places)); hung++)
        queue_note_slow(task);
    expect_number(hung, 27);

    queue_add(queue, JOB_CONFIGURE, "a", PRIORITY_TENANT);
    queue_add(queue, JOB_COMMAND, "b", PRIORITY_NORMAL);
    queue_add(queue, JOB_CONFIGURE, "c", PRIORITY_BACKGROUND);
    for (const char *const *key = TEXTS("a", "b", "c"); *key; key++) {
        struct task *task = queue_take(queue, WORKER_OCC, places);
        expect_text(task ? task->key : NULL, *key);
    }
    queue_free(queue);
}

TEST(only_those_that_wait_are_forgotten)
{
    struct queue *queue = queue_new(first_letter, NULL);

    add_all(queue, PRIORITY_NORMAL, TEXTS("a1", "a2", "a3", "b1"));
    struct task *running = take(queue);
    queue_forget(queue, running->lined_up_at);
    expect_number(queue_depth(queue, WORKER_POOL, PRIORITY_NORMAL), 3);
    queue_forget(queue, running->lined_up_at + 3600);
    expect(!take(queue));
    add_all(queue, PRIORITY_NORMAL, TEXTS("a1", "b1"));
    queue_finish(running, OUTCOME_DONE, 0);
    expect_json(drain(arena, queue), "[b1, a1]");
    queue_free(queue);
}

TEST(added_while_running_runs_once_more_afterwards)
{
    struct queue *queue = queue_new(first_letter, NULL);

    queue_add(queue, JOB_CLAIM, "a", PRIORITY_BACKGROUND);
    struct task *task = take(queue);
    queue_add(queue, JOB_CLAIM, "a", PRIORITY_TENANT);
    queue_add(queue, JOB_CLAIM, "a", PRIORITY_NORMAL);
    expect(!take(queue));
    queue_finish(task, OUTCOME_REFUSED, 0);
    expect(task->priority == PRIORITY_TENANT);
    expect_json(drain(arena, queue), "[a]");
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
    struct queue *queue = queue_new(first_letter, NULL);
    struct task *task = finished_ahead_of_the_cache(queue, 3600);

    queue_add(queue, JOB_CLAIM, "a", PRIORITY_TENANT);
    expect(take(queue) == task && !queue_accepts_version(task, 6));
    expect(!take(queue));

    ev_run(EV_DEFAULT, EVRUN_ONCE);
    expect(take(queue) == task && task->priority == PRIORITY_TENANT);
    expect(!queue_accepts_version(task, 6));

    queue_add(queue, JOB_CLAIM, "a", PRIORITY_BACKGROUND);
    expect(take(queue) == task && task->priority == PRIORITY_TENANT);
    expect(queue_accepts_version(task, 7));
    queue_finish(task, OUTCOME_DONE, 0);
    expect(!take(queue));
    queue_free(queue);
}

TEST(a_version_is_not_awaited_for_ever)
{
    struct queue *queue = queue_new(first_letter, NULL);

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
    struct queue *queue = queue_new(first_letter, NULL);
    struct task *task = finished_ahead_of_the_cache(queue, 3600);

    expect(ev_is_active(&task->timer));
    ev_invoke(EV_DEFAULT, &task->timer, EV_TIMER);
    expect(!take(queue));
    queue_free(queue);
}

TEST(failures_back_off_until_a_change_comes)
{
    struct queue *queue = queue_new(first_letter, NULL);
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
        struct queue *queue = queue_new(first_letter, NULL);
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
        struct queue *queue = queue_new(first_letter, NULL);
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
        expect_json(drain(arena, queue), "[early]");
        queue_free(queue);
    }
}
