/* The HTTPRoute, and what its status means. */
#include "t/unit/harness.h"

#include "lib/model/instance/parts/route.h"
#include "lib/model/instance/spec.h"

#define GATEWAY "gateway: {name: public, namespace: edge, sectionName: https}"
#define SAYS(fields)                                                                               \
    "{metadata: {generation: 2}, status: {parents: [{conditions: [{type: Accepted, " fields "}]}]" \
    "}}"

TEST(it_has_every_name_and_no_time_limit)
{
    json_object *spec = tree("{ingress: {host: A, aliases: [b], annotations: {k: v}, " GATEWAY "},"
                             " helm: {values: {service: {port: 80}}}}");
    struct part_facts facts = {tree("{metadata: {name: nc}}"),
                               spec_resolve(arena, spec, NULL, error)};

    expect_fields(route_build(arena, &(struct part){.kind = KIND_HTTP_ROUTE}, &facts),
                  "{kind: HTTPRoute, metadata: {name: nc, annotations: {k: v}}, spec: {"
                  " parentRefs: [{name: public, namespace: edge, sectionName: https}],"
                  " hostnames: [a, b],"
                  " rules: [{timeouts: {request: 0s}, backendRefs: [{name: nc, port: 80}]}]}}");
}

TEST(a_gateway_is_replaced_whole)
{
    json_object *merged = spec_merge(arena, tree("{ingress: {" GATEWAY "}}"),
                                     tree("{ingress: {gateway: {name: other}}}"));

    expect_json(merged, "{ingress: {gateway: {name: other}}}");
}

TEST(the_report)
{
    static const struct {
        const char *route, *reason, *mention;
    } rows[] = {
        {NULL, "RouteNotAttached", "edge/public"},
        {SAYS("status: Unknown"), "RouteNotAttached", "spec.ingress.gateway"},
        {SAYS("status: 'True', observedGeneration: 1"), "RouteNotAttached", "edge/public"},
        {SAYS("status: 'True', observedGeneration: 2"), "RouteAccepted", "edge/public"},
        {SAYS("status: 'True'"), "RouteAccepted", "remove spec.ingress.tls.secretName"},
        {SAYS("status: 'False', reason: NotAllowedByListeners"), "RouteRefused",
         "(NotAllowedByListeners)"},
    };
    json_object *spec = tree("{ingress: {tls: {secretName: s}, " GATEWAY "}}");

    array_each (row, rows) {
        struct route_report report = route_report(arena, tree(row->route), spec);
        about(text_or(row->route, "no route"));
        expect_text(reason_name(report.reason), row->reason);
        expect(report.is_served == text_equal(row->reason, "RouteAccepted"));
        expect_mention(report.message, row->mention);
    }
}
