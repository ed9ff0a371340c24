/* Building the HTTPRoute, and reading its status. */
#include "lib/model/instance/parts/route.h"

#include "lib/base/text.h"
#include "lib/model/instance/host.h"
#include "lib/model/instance/web.h"

enum { LONGEST_QUOTE = 300 };

json_object *route_build(struct arena *arena, const struct part *part,
                         const struct part_facts *facts)
{
    json_object *instance = facts->instance, *effective = facts->effective;
    json_object *route = part_new(arena, part->kind, instance, part->name);

    json_set(route, "metadata.annotations", json_at(effective, "ingress.annotations"));
    /* Without a timeout of zero, Envoy ends every request after 15 s. */
    json_put(route, "spec",
             json_build(arena,
                        "{parentRefs: [%p], hostnames: %p, rules: [{"
                        "   matches: [{path: {type: 'PathPrefix', value: '/'}}],"
                        "   timeouts: {request: '0s'}, backendRefs: [{name: %s, port: %ld}]}]}",
                        json_at(effective, "ingress.gateway"), host_list(arena, effective),
                        object_name(instance), web_service_port(effective)));
    return route;
}

/* A controller may leave behind what it said of a Gateway that the route no longer names. */
static json_object *acceptance_of(json_object *route)
{
    long generation = object_generation(route);

    json_each (parent, json_at(route, "status.parents")) {
        json_object *condition = json_find(json_at(parent, "conditions"), "type", "Accepted");
        if (condition && json_integer(condition, "observedGeneration", generation) == generation)
            return condition;
    }
    return NULL;
}

struct route_report route_report(struct arena *arena, json_object *route, json_object *effective)
{
    json_object *gateway = json_at(effective, "ingress.gateway"), *answer = acceptance_of(route);
    const char *name =
        text_or(key_join(arena, json_text(gateway, "namespace"), json_text(gateway, "name")), "");

    if (condition_is_true(answer))
        return (struct route_report){
            true, REASON_ROUTE_ACCEPTED,
            text_format(arena, "the Gateway %s serves it%s", name,
                        json_at(effective, "ingress.tls.secretName")
                            ? " with its own certificates; remove spec.ingress.tls.secretName"
                            : "")};
    if (!text_equal(json_text(answer, "status"), "False"))
        return (struct route_report){
            false, REASON_ROUTE_NOT_ATTACHED,
            text_format(arena,
                        "no controller has attached its HTTPRoute to the Gateway %s; see that this "
                        "exists, or correct spec.ingress.gateway",
                        name)};
    const char *cause = text_format(arena, "%s %s", text_or(json_text(answer, "reason"), ""),
                                    text_or(json_text(answer, "message"), ""));
    return (struct route_report){
        false, REASON_ROUTE_REFUSED,
        text_format(arena,
                    "the Gateway %s refuses its HTTPRoute (%s); let a listener allow the "
                    "instance's namespace and host, or correct spec.ingress.gateway",
                    name, text_trim(arena, text_shorten(arena, cause, LONGEST_QUOTE)))};
}
