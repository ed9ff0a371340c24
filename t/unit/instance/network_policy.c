/* Which NetworkPolicies a spec has, and whom each lets through. */
#include "t/unit/harness.h"

#include "lib/model/instance/parts/network_policy.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/spec.h"

#define OWN "{podSelector: {matchLabels: {k8s.bnerd.com/instance: nc}}}"
#define CHARTS                                                                                     \
    "{podSelector: {matchLabels: {app.kubernetes.io/name: nextcloud, app.kubernetes.io/instance: " \
    "nc}}}"
#define PEER "{namespaceSelector: {matchLabels: {a: b}}}"

/* The specs of those that are wanted, by their parts' names. */
static json_object *policies_of(struct arena *arena, const char *spec)
{
    struct part_facts facts = {tree("{metadata: {namespace: ns, name: nc}}"),
                               spec_lay_out(arena, tree(spec), NULL), &(struct record){0}};
    json_object *policies = json_build(arena, "{}");

    about(spec);
    parts_each (part)
        if (part->role == ROLE_FENCE && part_is_wanted(part, &facts))
            json_put(policies, part->name, json_at(part->build(arena, part, &facts), "spec"));
    return policies;
}

TEST(which_policies_a_spec_has)
{
    static const struct example rows[] = {
        {"{}", "postgresql-clients"},
        {"{profile: development}", ""},
        {"{redis: {enabled: true}}", "postgresql-clients redis-clients"},
        {"{database: {credentialsSecret: d}, redis: {credentialsSecret: r}}", ""},
        {"{profile: development, networkPolicy: {ingressFrom: [], egress: []}}",
         "web-clients destinations"},
        {"{profile: development, helm: {values: {nginx: {enabled: true}}}}", "web-clients"},
        {"{redis: {enabled: true}, networkPolicy: {enabled: false, ingressFrom: [], egress: []}}",
         ""},
    };

    array_each (row, rows) {
        json_object *names = json_build(arena, "[]");
        json_each_member (policy, policies_of(arena, row->given))
            json_append(names, json_string(arena, policy.key));
        expect_text(json_join(arena, names, " "), row->expected);
    }
}

TEST(whom_each_lets_through)
{
    static const struct {
        const char *spec, *path, *expected;
    } rows[] = {
        {"{}", "postgresql-clients",
         "{podSelector: {matchLabels: {k8s.bnerd.com/instance: nc, app.kubernetes.io/component: "
         "database}},"
         " policyTypes: [Ingress], ingress: [{from: [" OWN
         "], ports: [{protocol: TCP, port: 5432}]}]}"},
        {"{redis: {enabled: true}, networkPolicy: {serversFrom: [" PEER "]}}",
         "redis-clients.ingress",
         "[{from: [" OWN ", " PEER "], ports: [{protocol: TCP, port: 6379}]}]"},
        {"{networkPolicy: {ingressFrom: []}}", "web-clients.ingress",
         "[{from: [" OWN ", " CHARTS "]}]"},
        {"{networkPolicy: {ingressFrom: [" PEER "]}}", "web-clients.ingress",
         "[{from: [" OWN ", " CHARTS ", " PEER "]}]"},
        {"{helm: {values: {nginx: {enabled: true}}}}", "web-clients.ingress",
         "[{from: [" OWN ", " CHARTS "]}, {ports: [{protocol: TCP, port: http}]}]"},
    };

    array_each (row, rows)
        expect_json(json_at(policies_of(arena, row->spec), row->path), row->expected);
}

TEST(egress_keeps_its_own_pods_and_dns)
{
    json_object *policy = json_at(
        policies_of(arena, "{networkPolicy: {egress: [{to: [" PEER "]}]}}"), "destinations");
    json_object *rules = json_at(policy, "egress");

    expect_json(json_at(policy, "podSelector"), "{matchLabels: {k8s.bnerd.com/instance: nc}}");
    expect_json(json_element(rules, 0), "{to: [" OWN ", " CHARTS "]}");
    expect_json(json_element(rules, 1),
                "{ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}]}");
    expect_json(json_element(rules, json_count(rules) - 1), "{to: [" PEER "]}");
}

TEST(only_what_somebody_has_written_is_demanded)
{
    static const struct example rows[] = {
        {"{}", "no"},
        {"{networkPolicy: {serversFrom: [" PEER "]}}", "no"},
        {"{networkPolicy: {enabled: false, egress: []}}", "no"},
        {"{networkPolicy: {enabled: true}}", "yes"},
        {"{networkPolicy: {ingressFrom: []}}", "yes"},
        {"{networkPolicy: {egress: []}}", "yes"},
    };

    array_each (row, rows) {
        about(row->given);
        expect_text(network_policy_is_demanded(tree(row->given)) ? "yes" : "no", row->expected);
    }
}
