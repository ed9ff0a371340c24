/* Lists and watch events, on their way into the cache. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/kube/intake.h"
#include "supervisor/cache.h"
#include "supervisor/queue.h"
#include "supervisor/reflector.h"
#include "supervisor/task_owner.h"

#define POOL(name, version) "{metadata: {name: " name ", resourceVersion: '" version "'}}"
#define LAST_PAGE(items) "{metadata: {resourceVersion: '10', continue: ''}, items: [" items "]}"
#define FIRST_PAGE(items) "{metadata: {resourceVersion: '10', continue: more}, items: [" items "]}"

static void release(void *resource)
{
    struct reflector *reflector = resource;

    reflector_reset(reflector);
    cache_free(reflector->supervisor->cache);
    queue_free(reflector->supervisor->queue);
}

static struct reflector *reflector_of_pools(struct arena *arena)
{
    struct supervisor *supervisor = arena_alloc(arena, sizeof *supervisor);
    struct reflector *reflector = arena_alloc(arena, sizeof *reflector);

    *supervisor = (struct supervisor){.cache = cache_new(), .synced = true};
    supervisor->queue = queue_new(task_owner, supervisor->cache);
    *reflector = (struct reflector){.supervisor = supervisor, .kind = KIND_POOL};
    return arena_keep(arena, reflector, release);
}

static struct buffer *line(struct arena *arena, const char *yaml)
{
    const char *text = text_format(arena, "%s\n", json_print(arena, tree(yaml)));
    struct buffer *buffer = buffer_new(arena, 4096);

    buffer_append(buffer, text, strlen(text));
    return buffer;
}

static json_object *cached(struct arena *arena, struct reflector *reflector)
{
    return cache_keys(arena, reflector->supervisor->cache, KIND_POOL);
}

static int run_jobs(struct reflector *reflector)
{
    int count = 0;

    for (struct task *task; (task = queue_take(reflector->supervisor->queue, WORKER_POOL,
                                               (struct places){.max = 100}));
         count++)
        queue_finish(task, OUTCOME_DONE, 0);
    return count;
}

TEST(only_the_last_page_changes_the_cache)
{
    struct reflector *reflector = reflector_of_pools(arena);

    expect(reflector_take_page(reflector, line(arena, FIRST_PAGE(POOL("a", "1"))), error));
    expect_json(cached(arena, reflector), "[]");
    expect_text(reflector->next_page, "more");
    expect_text(reflector->version, NULL);
    expect(reflector_take_page(reflector, line(arena, LAST_PAGE(POOL("b", "2"))), error));
    expect_number(json_count(cached(arena, reflector)), 2);
    expect_text(reflector->next_page, NULL);
    expect_text(reflector->version, "10");
    expect_number(run_jobs(reflector), 2);
}

TEST(before_any_job_runs_each_page_goes_into_the_cache_at_once)
{
    struct reflector *reflector = reflector_of_pools(arena);

    reflector->supervisor->synced = false;
    expect(reflector_take_page(reflector, line(arena, FIRST_PAGE(POOL("gone", "1"))), error));
    expect_json(cached(arena, reflector), "[gone]");
    expect_number(run_jobs(reflector), 0);
    reflector_reset(reflector);
    expect(reflector_take_page(reflector, line(arena, FIRST_PAGE(POOL("a", "2"))), error));
    /* A kind may be listed again while the last of the others ends its first list. */
    reflector->supervisor->synced = true;
    expect(reflector_take_page(reflector, line(arena, LAST_PAGE(POOL("b", "3"))), error));
    expect_number(json_count(cached(arena, reflector)), 2);
    expect(!cache_find(reflector->supervisor->cache, KIND_POOL, "gone"));
}

TEST(a_relist_deletes_what_is_gone_and_wakes_nothing_unchanged)
{
    struct reflector *reflector = reflector_of_pools(arena);

    expect(reflector_take_page(reflector, line(arena, LAST_PAGE(POOL("a", "1") "," POOL("b", "2"))),
                               error));
    run_jobs(reflector);
    reflector_reset(reflector);
    expect(reflector_take_page(reflector, line(arena, FIRST_PAGE(POOL("abandoned", "3"))), error));
    reflector_reset(reflector);
    expect(!reflector_take_page(reflector, line(arena, "{message: from a proxy}"), error));
    expect_number(json_count(cached(arena, reflector)), 2);
    expect(reflector_take_page(reflector, line(arena, LAST_PAGE(POOL("b", "5"))), error));
    expect_json(cached(arena, reflector), "[b]");
    expect_number(run_jobs(reflector), 0);
}

TEST(a_relist_keeps_only_the_text_of_what_has_changed)
{
    struct reflector *reflector = reflector_of_pools(arena);
    const char *changed = "{metadata: {name: b, resourceVersion: '2'}, spec: {replicas: 1}}";

    expect(reflector_take_page(reflector, line(arena, LAST_PAGE(POOL("a", "1") "," POOL("b", "2"))),
                               error));
    run_jobs(reflector);
    reflector_reset(reflector);
    /* A restored cluster may use a version again. */
    expect(reflector_take_page(
        reflector, line(arena, text_format(arena, FIRST_PAGE(POOL("a", "1") ",%s"), changed)),
        error));
    expect_number(json_count(reflector->staged), 1);
    expect(reflector_take_page(reflector, line(arena, LAST_PAGE("")), error));
    expect_json(cached(arena, reflector), "[a, b]");
    expect_number(run_jobs(reflector), 1);
}

static void keep_item(json_object *item, void *items)
{
    json_append(items, item);
}

TEST(a_list_is_parsed_only_where_it_will_be_picked)
{
    const char *const *paths = TEXTS("spec", "metadata.name", "status.pods.state.up");
    struct buffer *page = line(
        arena, LAST_PAGE("{metadata: {name: a, managedFields: [{spec: {a: '}'}}], labels: {}},"
                         " spec: {managedFields: {a: [1]}}, specs: {a: 1}, spe: [1],"
                         " status: {pods: [{state: {up: {}, down: {}}, state2: {}}, {up: {}}]}}"));
    json_object *items = json_build(arena, "[]");

    expect(intake_list(arena, page->bytes, page->length,
                       &(struct intake_reader){kind_free_form_keys, paths, keep_item, items},
                       error));
    expect_json(items, "[{metadata: {name: a, managedFields: null, labels: null},"
                       " spec: {managedFields: {a: [1]}}, specs: null, spe: null, status: {pods:"
                       " [{state: {up: {}, down: null}, state2: null}, {up: null}]}}]");
}

TEST(events)
{
    static const struct {
        const char *event, *outcome, *version, *cached;
        int jobs;
    } steps[] = {
        {"{type: ADDED, object: " POOL("a", "1") "}", "ok", "1", "[a]", 1},
        {"{type: MODIFIED, object: " POOL("a", "2") "}", "ok", "2", "[a]", 0},
        {"{type: BOOKMARK, object: {metadata: {resourceVersion: '3'}}}", "ok", "3", "[a]", 0},
        {"{type: RENAMED, object: " POOL("b", "4") "}", "failure", "3", "[a]", 0},
        {"{type: DELETED, object: " POOL("a", "5") "}", "ok", "5", "[]", 0},
        {"{type: ERROR, object: {kind: Status, code: 410, reason: Expired}}", "failure", "5", "[]",
         0},
    };
    struct reflector *reflector = reflector_of_pools(arena);

    array_each (step, steps) {
        about(step->event);
        expect_text(
            outcome(reflector_take_events(reflector, line(arena, step->event), error), error),
            step->outcome);
        expect_text(reflector->version, step->version);
        expect_json(cached(arena, reflector), step->cached);
        expect_number(run_jobs(reflector), step->jobs);
    }
    expect_number(error->http_status, 410);
}

TEST(events_split_at_any_byte)
{
    struct buffer *wire = line(arena, "{type: ADDED, object: " POOL("a", "1") "}");
    struct buffer *second = line(arena, "{type: ADDED, object: " POOL("b", "2") "}");

    buffer_append(wire, second->bytes, second->length);
    for (size_t cut = 1; cut < wire->length; cut++) {
        struct reflector *reflector = reflector_of_pools(arena);
        struct buffer *stream = buffer_new(arena, 4096);
        buffer_append(stream, wire->bytes, cut);
        bool taken = reflector_take_events(reflector, stream, error);
        buffer_append(stream, wire->bytes + cut, wire->length - cut);
        about(text_format(arena, "cut at %zu", cut));
        expect(taken && reflector_take_events(reflector, stream, error) &&
               run_jobs(reflector) == 2);
    }
}

TEST(an_optional_kind_loses_its_objects_with_its_crd_but_not_with_the_right_to_it)
{
    static const struct {
        enum availability availability;
        size_t serving_the_host;
        int jobs;
    } steps[] = {
        {AVAILABLE, 1, 0},          {UNAVAILABLE_FORBIDDEN, 1, 1},
        {UNAVAILABLE_NO_CRD, 0, 1}, {UNAVAILABLE_NO_CRD, 0, 0},
        {AVAILABLE, 0, 1},
    };
    struct reflector *reflector = reflector_of_pools(arena);
    struct cache *cache = reflector->supervisor->cache;
    json_object *question =
        tree(text_format(arena, "{kind: %d, availability: true}", KIND_HTTP_ROUTE));

    reflector->kind = KIND_HTTP_ROUTE;
    cache_replace(arena, cache, KIND_POOL, "p", tree(POOL("p", "1")));
    expect(reflector_take_page(
        reflector, line(arena, LAST_PAGE("{metadata: {name: r}, spec: {hostnames: [a, b, b]}}")),
        error));
    array_each (step, steps) {
        about(text_format(arena, "step %td", step - steps));
        reflector_set_availability(reflector, step->availability);
        expect_number(cache_linked(cache, KIND_HTTP_ROUTE, LINK_HOST, "b").count,
                      step->serving_the_host);
        expect_number(json_integer(tree(cache_answer(arena, cache, question)), "availability", -1),
                      step->availability);
        expect_number(run_jobs(reflector), step->jobs);
    }
}
