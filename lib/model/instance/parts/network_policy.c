/* Builders for the NetworkPolicies. */
#include "lib/model/instance/parts/network_policy.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/parts/server.h"

bool network_policy_is_on(const struct part_facts *facts)
{
    return json_flag(facts->effective, "networkPolicy.enabled", true);
}

/* Beside nginx, PHP listens on a port of its own, where it runs whatever it is sent. */
bool network_policy_guards_web(const struct part_facts *facts)
{
    return network_policy_is_on(facts) &&
           (json_at(facts->effective, "networkPolicy.ingressFrom") ||
            json_flag(facts->effective, "helm.values.nginx.enabled", false));
}

bool network_policy_limits_egress(const struct part_facts *facts)
{
    return network_policy_is_on(facts) && json_at(facts->effective, "networkPolicy.egress");
}

bool network_policy_is_demanded(json_object *effective)
{
    json_object *section = json_at(effective, "networkPolicy");

    return json_flag(section, "enabled",
                     json_at(section, "ingressFrom") || json_at(section, "egress"));
}

/* A NULL component is all of them. */
static json_object *own_pods(struct arena *arena, const struct part_facts *facts,
                             const char *component)
{
    return json_build(arena, "{podSelector: {matchLabels: {%s: %s, %s: %s}}}", LABEL_INSTANCE,
                      object_name(facts->instance), LABEL_COMPONENT, component);
}

/* Some of the chart's pods lack our label, such as the metrics exporter. */
static json_object *own_and_charts_pods(struct arena *arena, const struct part_facts *facts)
{
    return json_build(arena,
                      "[%p, {podSelector: {matchLabels: {"
                      "   app.kubernetes.io/name: 'nextcloud', app.kubernetes.io/instance: %s}}}]",
                      own_pods(arena, facts, NULL), object_name(facts->instance));
}

/* `list` is never empty, which in a rule would mean everybody. */
static json_object *followed_by(json_object *list, const struct part_facts *facts,
                                const char *field)
{
    json_each (element, json_member(json_at(facts->effective, "networkPolicy"), field))
        json_append(list, element);
    return list;
}

static json_object *policy(struct arena *arena, const struct part *part,
                           const struct part_facts *facts, const char *component,
                           json_object *rules)
{
    json_object *made = part_new(arena, part->kind, facts->instance, part->name);

    json_put(made, "spec", json_merge(arena, own_pods(arena, facts, component), rules));
    return made;
}

static json_object *server_rules(struct arena *arena, const struct part_facts *facts,
                                 const struct server_type *server)
{
    json_object *peers = json_build(arena, "[%p]", own_pods(arena, facts, NULL));

    return json_build(
        arena,
        "{policyTypes: ['Ingress'], ingress: [{from: %p, ports: [{protocol: 'TCP', port: %d}]}]}",
        followed_by(peers, facts, "serversFrom"), server->port);
}

json_object *network_policy_for_postgresql(struct arena *arena, const struct part *part,
                                           const struct part_facts *facts)
{
    return policy(arena, part, facts, "database", server_rules(arena, facts, &server_postgresql));
}

json_object *network_policy_for_redis(struct arena *arena, const struct part *part,
                                      const struct part_facts *facts)
{
    return policy(arena, part, facts, "redis", server_rules(arena, facts, &server_redis));
}

json_object *network_policy_for_web(struct arena *arena, const struct part *part,
                                    const struct part_facts *facts)
{
    json_object *peers = own_and_charts_pods(arena, facts);
    json_object *for_everybody =
        json_at(facts->effective, "networkPolicy.ingressFrom")
            ? NULL
            : json_build(arena, "{ports: [{protocol: 'TCP', port: 'http'}]}");

    return policy(arena, part, facts, "app",
                  json_build(arena, "{policyTypes: ['Ingress'], ingress: [{from: %p}, %p]}",
                             followed_by(peers, facts, "ingressFrom"), for_everybody));
}

json_object *network_policy_for_egress(struct arena *arena, const struct part *part,
                                       const struct part_facts *facts)
{
    /* The cluster's DNS may be a cache on the node, which no selector finds. OpenShift's has 5353.
     */
    json_object *rules =
        json_build(arena,
                   "[{to: %p}, {ports: [{protocol: 'UDP', port: 53}, {protocol: 'TCP', port: 53}]},"
                   " {to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "
                   "'openshift-dns'}}}],"
                   "  ports: [{protocol: 'UDP', port: 5353}, {protocol: 'TCP', port: 5353}]}]",
                   own_and_charts_pods(arena, facts));

    return policy(arena, part, facts, NULL,
                  json_build(arena, "{policyTypes: ['Egress'], egress: %p}",
                             followed_by(rules, facts, "egress")));
}
