/* Completing and deriving requests and limits. */
#include "lib/model/instance/pods/pod_resources.h"

#include "lib/base/text.h"
#include "lib/kube/quantity.h"

static double amount_of(json_object *quantity)
{
    return quantity_bytes(json_spelling(quantity, ""));
}

static bool exceeds(json_object *one, json_object *other)
{
    return one && other && amount_of(one) > amount_of(other);
}

json_object *pod_resources_complete(struct arena *arena, json_object *defaults, json_object *given)
{
    json_object *resources = json_merge(arena, defaults, given);
    json_object *requests = json_at(resources, "requests"), *limits = json_at(resources, "limits");

    json_each_member (request, json_at(given, "requests"))
        if (!json_member(json_at(given, "limits"), request.key) &&
            exceeds(request.value, json_member(limits, request.key)))
            json_put(limits, request.key, request.value);
    json_each_member (limit, json_at(given, "limits"))
        if (!json_member(json_at(given, "requests"), limit.key) &&
            exceeds(json_member(requests, limit.key), limit.value))
            json_put(requests, limit.key, limit.value);
    return resources;
}

const char *pod_resources_find_shortage(json_object *resources, json_object *quota)
{
    /* Whether one with scopes covers the pod, only the API server knows. */
    if (json_at(quota, "spec.scopes") || json_at(quota, "spec.scopeSelector"))
        return NULL;
    json_each_member (hard, json_at(quota, "spec.hard")) {
        json_object *asked = text_matches(hard.key, "^(cpu|memory)$")
                                 ? json_member(json_at(resources, "requests"), hard.key)
                                 : json_at(resources, hard.key);
        double more = text_matches(hard.key, "^(count/)?pods$") ? 1 : amount_of(asked);
        double used = amount_of(json_member(json_at(quota, "status.used"), hard.key));

        /* Thousandths of a CPU do not add up exactly. */
        if (more > 0 && used + more > amount_of(hard.value) + 1e-6)
            return hard.key;
    }
    return NULL;
}

json_object *pod_resources_of_cron(struct arena *arena, json_object *of_nextcloud)
{
    json_object *resources = json_copy(arena, of_nextcloud);
    json_object *requests = json_at(resources, "requests");

    json_each_member (most, json_build(arena, "{cpu: '10m', memory: '64Mi'}"))
        if (exceeds(json_member(requests, most.key), most.value))
            json_put(requests, most.key, most.value);
    return resources;
}
