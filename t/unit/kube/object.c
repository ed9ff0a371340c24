/* Selectors, metadata, and what the cache keeps of an object. */
#include "t/unit/harness.h"

#include "lib/kube/selector.h"
#include "lib/model/api/kind.h"

#define WHERE(key, test) "{matchExpressions: [{key: " key ", operator: " test "}]}"

TEST(selectors)
{
    static const struct {
        const char *selector;
        bool matches;
    } rows[] = {
        {"{}", true},
        {"{matchLabels: {a.b/tier: gold}}", true},
        {"{matchLabels: {a.b/tier: gold, zone: us}}", false},
        {WHERE("zone", "In, values: [us, eu]"), true},
        {WHERE("none", "In, values: ['']"), false},
        {WHERE("zone", "NotIn, values: [eu]"), false},
        {WHERE("none", "NotIn, values: [eu]"), true},
        {WHERE("zone", "Exists"), true},
        {WHERE("none", "Exists"), false},
        {WHERE("zone", "DoesNotExist"), false},
        {WHERE("none", "DoesNotExist"), true},
        {WHERE("zone", "Near"), false},
        {"{matchLabels: {zone: us}, matchExpressions: [{key: zone, operator: Exists}]}", false},
    };

    array_each (row, rows) {
        about(row->selector);
        expect_number(selector_matches(tree(row->selector), tree("{a.b/tier: gold, zone: eu}")),
                      row->matches);
    }
    expect(!selector_matches(tree("{matchLabels: {zone: eu}}"), NULL));
}

TEST(finalizers_of_others_stay)
{
    json_object *object = tree("{metadata: {finalizers: [theirs]}}");

    object_set_finalizer(object, "ours", true);
    object_set_finalizer(object, "ours", true);
    expect_number(json_count(json_at(object, "metadata.finalizers")), 2);
    object_set_finalizer(object, "ours", false);
    expect_json(object, "{metadata: {finalizers: [theirs]}}");
}

TEST(a_name_stays_one_segment_of_a_path)
{
    expect_text(kind_path(arena, KIND_SECRET, key_split(arena, "ns/../x?y")),
                "/api/v1/namespaces/ns/secrets/..%2Fx%3Fy");
    expect_text(kind_path(arena, KIND_POOL, key_split(arena, "p")),
                "/apis/k8s.bnerd.com/v1alpha1/nextcloudpools/p");
}

TEST(a_cached_secret_holds_no_data)
{
    json_object *compact = kind_compact(
        arena, KIND_SECRET,
        tree("{data: {k: hunter2}, metadata: {name: s, managedFields: [hunter2], annotations: "
             "{kubectl.kubernetes.io/last-applied-configuration: hunter2}}}"));

    expect_no_mention(json_print(arena, compact), "hunter2");
    expect_text(json_text(compact, "dataDigest"), json_digest(arena, tree("{k: hunter2}")));
}
