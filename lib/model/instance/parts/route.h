/* The HTTPRoute that takes the Ingress's place where a spec names a Gateway. */
#pragma once

#include "lib/model/instance/parts/part.h"

part_builder route_build;

/* What the Gateway has made of the route. */
struct route_report {
    bool is_served;
    enum reason reason;
    const char *message;
};

/* `route` is as the cache has it, and may be NULL. */
struct route_report route_report(struct arena *arena, json_object *route, json_object *effective);
