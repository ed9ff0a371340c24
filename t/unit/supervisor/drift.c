/* The drift tick: which changes make it run a job again, and that it runs none without. */
#include "t/unit/harness.h"

#include "supervisor/drift.h"
#include "supervisor/task_owner.h"

#define OF_CLAIM(claim) "{metadata: {annotations: {k8s.bnerd.com/claim: " claim "}}}"

static void release(void *resource)
{
    struct supervisor *supervisor = resource;

    cache_free(supervisor->cache);
    queue_free(supervisor->queue);
}

static struct supervisor *supervisor_new(struct arena *arena)
{
    struct supervisor *supervisor = arena_alloc(arena, sizeof *supervisor);

    *supervisor =
        (struct supervisor){.config = tree("{timers: {drift: 30000}}"), .cache = cache_new()};
    supervisor->queue = queue_new(task_owner, supervisor->cache);
    supervisor->drift = drift_new(arena, supervisor);
    return arena_keep(arena, supervisor, release);
}

static void change(struct supervisor *supervisor, enum kind kind, const char *key,
                   const char *object)
{
    SCOPED_ARENA(arena);

    drift_note_change(supervisor->drift, kind, key);
    cache_replace(arena, supervisor->cache, kind, key, tree(object));
    drift_note_change(supervisor->drift, kind, key);
}

/* Like a real one, it looks for its instance and for that instance's namespace. */
static double run_claim(struct supervisor *supervisor, const char *key, bool from_cache_alone)
{
    SCOPED_ARENA(arena);
    struct task task = {.key = text_format(arena, "%s", key), .job = JOB_CLAIM};

    drift_begin_run(supervisor->drift, &task);
    drift_note_lookup(
        supervisor->drift, &task,
        json_build(arena, "{kind: %d, link: %d, target: %s}", KIND_INSTANCE, LINK_CLAIM, key));
    drift_note_lookup(supervisor->drift, &task,
                      json_build(arena, "{kind: %d, key: %s}", KIND_NAMESPACE, key + 2));
    return drift_end_run(supervisor->drift, &task, from_cache_alone, 0);
}

static json_object *woken_by_tick(struct arena *arena, struct supervisor *supervisor)
{
    json_object *keys = tree("[]");

    drift_tick(supervisor->drift);
    for (struct task *task;
         (task = queue_take(supervisor->queue, WORKER_POOL, (struct places){.max = 100}));
         queue_finish(task, OUTCOME_DONE, 0))
        json_append(keys, json_string(arena, task->key));
    return keys;
}

TEST(a_tick_wakes_those_who_have_read_what_changed)
{
    static const struct {
        const char *what;
        enum kind kind;
        const char *key, *object, *woken;
    } rows[] = {
        {"a stranger", KIND_NAMESPACE, "c", "{}", "[]"},
        {"another kind's namesake", KIND_PROFILE, "a", "{}", "[]"},
        {"the subject", KIND_CLAIM, "t/a", "{}", "[t/a]"},
        {"one that was absent", KIND_NAMESPACE, "b", "{}", "[t/b]"},
        {"a new link", KIND_INSTANCE, "n/j", OF_CLAIM("t/b"), "[t/b]"},
        {"a link that moves", KIND_INSTANCE, "n/i", OF_CLAIM("t/b"), "[t/a, t/b]"},
        {"a linked one that goes", KIND_INSTANCE, "n/i", NULL, "[t/a]"},
    };

    array_each (row, rows) {
        struct supervisor *supervisor = supervisor_new(arena);
        about(row->what);
        change(supervisor, KIND_INSTANCE, "n/i", OF_CLAIM("t/a"));
        expect_number(run_claim(supervisor, "t/a", true) + run_claim(supervisor, "t/b", true), 0);
        expect_json(woken_by_tick(arena, supervisor), "[]");
        change(supervisor, row->kind, row->key, row->object);
        expect_json(woken_by_tick(arena, supervisor), row->woken);
        expect_json(woken_by_tick(arena, supervisor), "[]");
    }
}

TEST(only_a_change_after_the_start_of_a_run_counts_however_many_others_there_are)
{
    struct supervisor *supervisor = supervisor_new(arena);

    run_claim(supervisor, "t/a", true);
    change(supervisor, KIND_NAMESPACE, "a", "{}");
    change(supervisor, KIND_NAMESPACE, "b", "{}");
    run_claim(supervisor, "t/a", true);
    run_claim(supervisor, "t/b", true);
    change(supervisor, KIND_NAMESPACE, "b", "{}");
    for (int i = 0; i < 500; i++)
        change(supervisor, KIND_NAMESPACE, text_format(arena, "other-%d", i % 200), "{}");
    expect_json(woken_by_tick(arena, supervisor), "[t/b]");
}

TEST(a_run_that_asked_the_api_server_is_repeated_within_the_period)
{
    struct supervisor *supervisor = supervisor_new(arena);
    struct task claim = {.key = text_format(arena, "t/a"), .job = JOB_CLAIM};
    struct task instance = {.key = claim.key, .job = JOB_INSTANCE};
    double seconds = run_claim(supervisor, "t/a", false);

    expect(seconds >= 24 && seconds <= 30);
    change(supervisor, KIND_NAMESPACE, "a", "{}");
    expect_json(woken_by_tick(arena, supervisor), "[]"); /* which would cut a back-off short */
    expect_number(drift_end_run(supervisor->drift, &claim, false, 5), 5);
    expect_number(drift_end_run(supervisor->drift, &claim, true, 500), 500);
    expect_number(drift_end_run(supervisor->drift, &instance, false, 0), 0);
}
