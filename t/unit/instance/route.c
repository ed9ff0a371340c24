/* The HTTPRoute. */
#include "t/unit/harness.h"

#include "lib/model/instance/parts/route.h"
#include "lib/model/instance/spec.h"

#define GATEWAY "gateway: {name: public, namespace: edge, sectionName: https}"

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
