/* People's requests. */
#include "t/unit/harness.h"

#include "lib/model/api/request.h"

TEST(a_request_is_a_changed_value)
{
    static const struct {
        const char *now, *seen;
        bool is_new;
    } rows[] = {
        {"{instance: a}", NULL, true},
        {"{instance: b}", "{instance: a}", true},
        {"{instance: a, claim: a}", "{instance: a}", true},
        {"{instance: a}", "{instance: a}", false},
        {"{claim: a}", "{instance: a, claim: a}", false},
        {NULL, "{instance: a}", false},
    };

    array_each (row, rows) {
        about(text_format(arena, "row %td", row - rows));
        expect(request_is_new(tree(row->now), tree(row->seen)) == row->is_new);
    }
}

TEST(a_claims_requests_arrive_beside_an_administrators)
{
    json_object *instance = tree("{metadata: {annotations: {k8s.bnerd.com/check-apps: ours}}}");

    request_pass_down(tree("{metadata: {annotations: {k8s.bnerd.com/check-apps: theirs}}}"),
                      instance);
    expect_json(request_read(arena, instance, "check-apps"), "{instance: ours, claim: theirs}");
    request_pass_down(tree("{metadata: {}}"), instance);
    expect_json(request_read(arena, instance, "check-apps"), "{instance: ours}");
}

TEST(a_tenant_can_make_each_request)
{
    static const char *const names[] = {"reconcile", "check-apps", "run-maintenance",
                                        "upgrade-apps-accept", "update-pods"};

    array_each (name, names) {
        json_object *claim = tree("{}"), *instance = tree("{}");
        object_set_annotation(claim, text_format(arena, "k8s.bnerd.com/%s", *name), "now");
        request_pass_down(claim, instance);
        about(*name);
        expect_json(request_read(arena, instance, *name), "{claim: now}");
    }
}
