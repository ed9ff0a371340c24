/* Building the HTTPRoute. */
#include "lib/model/instance/parts/route.h"

#include "lib/model/instance/host.h"
#include "lib/model/instance/web.h"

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
