/* What instanceNamespace makes of a namespace and its quota. */
#include "t/unit/harness.h"

#include "lib/model/pool/namespace_settings.h"

#define MANAGED "k8s.bnerd.com/managed: 'true'"
#define OWN                                                  \
    "{metadata: {name: n, labels: {" MANAGED ", theirs: x}," \
    " annotations: {k8s.bnerd.com/instance: n/i}}}"

TEST(only_a_namespace_that_we_made_has_settings)
{
    static const struct example rows[] = {
        {OWN, "yes"},
        {"{metadata: {labels: {" MANAGED "}, annotations: {k8s.bnerd.com/made-for-pool: p}}}",
         "yes"},
        {"{metadata: {labels: {" MANAGED ", pool.k8s.bnerd.com/p: 'true'}}}", "no"},
        {"{metadata: {annotations: {k8s.bnerd.com/instance: n/i}}}", "no"},
        {NULL, "no"},
    };

    array_each (row, rows) {
        about(text_or(row->given, "none"));
        expect_text(namespace_settings_apply_to(tree(row->given)) ? "yes" : "no", row->expected);
    }
    expect(!namespace_settings_apply_to(tree_over(OWN, "{metadata: {deletionTimestamp: now}}")));
}

TEST(a_pool_replaces_the_configuration)
{
    json_object *config = tree("{nextcloud: {instanceNamespace: {labels: {a: b}}}}");

    expect_json(namespace_settings_choose(NULL, config), "{labels: {a: b}}");
    expect_json(namespace_settings_choose(tree("{spec: {}}"), config), "{labels: {a: b}}");
    expect_json(namespace_settings_choose(tree("{spec: {instanceNamespace: {}}}"), config), "{}");
}

TEST(what_leaves_the_settings_goes_and_all_else_stays)
{
    json_object *first = namespace_settings_lay_on(
        arena, tree(OWN),
        tree("{labels: {a: '1', b: '2', k8s.bnerd.com/managed: 'no', pool.k8s.bnerd.com/p: 'true'},"
             " annotations: {c: '3', k8s.bnerd.com/instance: other}}"));
    json_object *second = namespace_settings_lay_on(arena, first, tree("{labels: {b: ''}}"));

    expect_json(json_at(first, "metadata.labels"), "{" MANAGED ", theirs: x, a: '1', b: '2'}");
    expect_fields(json_at(first, "metadata.annotations"), "{c: '3', k8s.bnerd.com/instance: n/i}");
    expect_fields(second,
                  "{metadata: {labels: {a: null, b: '', theirs: x}, annotations: {c: null}}}");
    expect_json(namespace_settings_lay_on(arena, second, NULL), OWN);
}

TEST(the_order_of_keys_is_no_change)
{
    json_object *laid = namespace_settings_lay_on(arena, tree(OWN), tree("{labels: {a: x, b: x}}"));

    expect(
        json_equal(laid, namespace_settings_lay_on(arena, laid, tree("{labels: {b: x, a: x}}"))));
}

TEST(a_quota_keeps_the_api_servers_spelling)
{
    static const struct {
        const char *stored, *wanted, *hard;
    } rows[] = {
        {NULL, "{pods: 5, limits.cpu: '1.5'}", "{pods: '5', limits.cpu: '1.5'}"},
        {"{cpu: 1500m, memory: 1Gi}", "{cpu: '1.5', memory: 1024Mi}", "{cpu: 1500m, memory: 1Gi}"},
        {"{cpu: 2m, pods: 1k}", "{cpu: '0.0011', pods: 1000}", "{cpu: 2m, pods: 1k}"},
        {"{cpu: 1500m, pods: '5'}", "{cpu: 1501m}", "{cpu: 1501m}"},
        {"{pods: '5'}", "{pods: 0, secrets: 0}", "{pods: '0', secrets: '0'}"},
        {"{pods: '5'}", "{}", NULL},
    };

    array_each (row, rows) {
        json_object *settings = json_build(arena, "{resourceQuota: %p}", tree(row->wanted));
        json_object *present =
            row->stored ? json_build(arena, "{spec: {hard: %p}}", tree(row->stored)) : NULL;
        about(row->wanted);
        expect_json(
            json_at(namespace_settings_quota(arena, tree(OWN), settings, present), "spec.hard"),
            row->hard);
    }
}
