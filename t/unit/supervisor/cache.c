/* The cache and its indexes. */
#include "t/unit/harness.h"

#include "supervisor/cache.h"

static json_object *store(struct arena *arena, struct cache *cache, const char *name, int day,
                          const char *more)
{
    json_object *object = tree_over(
        text_format(
            arena,
            "{metadata: {namespace: n, name: %s, creationTimestamp: '2026-01-%02dT00:00:00Z', "
            "labels: {k8s.bnerd.com/pool: p, assigned: 'false'}}}",
            name, day),
        more);

    return cache_replace(arena, cache, KIND_INSTANCE, object_key(arena, object), object);
}

static json_object *linked(struct arena *arena, struct cache *cache, enum link link,
                           const char *target)
{
    struct linked found = cache_linked(cache, KIND_INSTANCE, link, target);
    json_object *keys = tree("[]");

    for (size_t i = 0; i < found.count; i++)
        json_append(keys, json_string(arena, found.entries[i]->key));
    return keys;
}

TEST(indexes_follow_changes_oldest_first)
{
    struct cache *cache = cache_new();

    expect_json(store(arena, cache, "c", 2, NULL), NULL);
    store(arena, cache, "z", 1, NULL);
    store(arena, cache, "b", 2, NULL);
    expect_json(linked(arena, cache, LINK_SPARE_OF, "p"), "[n/z, n/b, n/c]");

    expect_fields(
        store(arena, cache, "b", 2,
              "{metadata: {labels: {assigned: 'true'}, annotations: {k8s.bnerd.com/claim: t/c}}}"),
        "{metadata: {labels: {assigned: 'false'}}}");
    expect_json(linked(arena, cache, LINK_SPARE_OF, "p"), "[n/z, n/c]");
    expect_json(linked(arena, cache, LINK_ASSIGNED_OF, "p"), "[n/b]");
    expect_json(linked(arena, cache, LINK_SERVING_OF, "p"), "[]");
    expect_json(linked(arena, cache, LINK_CLAIM, "t/c"), "[n/b]");

    cache_replace(arena, cache, KIND_INSTANCE, "n/b", NULL);
    expect(!cache_find(cache, KIND_INSTANCE, "n/b"));
    expect_json(linked(arena, cache, LINK_CLAIM, "t/c"), "[]");
    expect_json(linked(arena, cache, LINK_PROFILE, "production"), "[n/z, n/c]");
    cache_free(cache);
}

TEST(a_target_named_twice_is_indexed_once)
{
    struct cache *cache = cache_new();

    store(arena, cache, "a", 1, "{status: {dependencies: {secrets: [n/s, n/s]}}}");
    expect_json(linked(arena, cache, LINK_SECRET, "n/s"), "[n/a]");
    store(arena, cache, "a", 1, NULL);
    expect_json(linked(arena, cache, LINK_SECRET, "n/s"), "[]");
    cache_free(cache);
}

TEST(kinds_that_link_to_one_target_stay_apart)
{
    static const struct {
        enum kind kind;
        size_t count;
    } rows[] = {{KIND_SERVICE, 2}, {KIND_CONFIG_MAP, 1}, {KIND_SECRET, 0}, {KIND_POD, 3}};
    json_object *part = tree("{metadata: {namespace: n, labels: {k8s.bnerd.com/instance: i}}}");
    struct cache *cache = cache_new();

    array_each (row, rows)
        for (size_t i = 0; i <= row->count; i++)
            cache_replace(arena, cache, row->kind, text_format(arena, "n/%zu", i), part);
    array_each (row, rows)
        cache_replace(arena, cache, row->kind, "n/0", NULL);
    array_each (row, rows) {
        struct linked found = cache_linked(cache, row->kind, LINK_INSTANCE, "n/i");
        about(kinds[row->kind].kind);
        expect_number(found.count, row->count);
        for (size_t i = 0; i < found.count; i++)
            expect(found.entries[i] ==
                   cache_find(cache, row->kind, text_format(arena, "n/%zu", i + 1)));
    }
    cache_free(cache);
}

TEST(lookups)
{
    static const struct example rows[] = {
        {"{key: n/a}", "{count: 1, objects: [{metadata: {name: a}}]}"},
        {"{key: n/none}", "{count: 0, objects: []}"},
        {"{target: p, limit: 2}",
         "{count: 3, objects: [{metadata: {name: c}}, {metadata: {name: b}}]}"},
        {"{target: p, limit: 0}", "{count: 3, objects: []}"},
        {"{target: p, limit: 2, brief: true}",
         "{count: 3, objects: [{key: n/c, phase: Ready, metadata: null}, {key: n/b}]}"},
        {"{}"},
        {"{kind: 999, key: n/a}"},
        {"{kind: -1, key: n/a}"},
        {"{link: 999, target: p}"},
    };
    const char *usual = text_format(arena, "{kind: %d, link: %d}", KIND_INSTANCE, LINK_POOL);
    struct cache *cache = cache_new();

    store(arena, cache, "a", 1, NULL);
    store(arena, cache, "b", 2, NULL);
    store(arena, cache, "c", 3, "{status: {phase: Ready}}");
    array_each (row, rows) {
        const char *answer = cache_answer(arena, cache, tree_over(usual, row->given));
        about(row->given);
        if (row->expected)
            expect_fields(tree(answer), row->expected);
        else
            expect_text(answer, NULL);
    }
    cache_free(cache);
}
