/* Gathering the facts for Exposed. */
#include "workers/pool/instance/exposure_report.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/exposed.h"
#include "lib/model/instance/web.h"
#include "workers/status.h"

static struct exposed_report report_gateway(struct instance_run *run, json_object *named)
{
    struct address address = {
        text_or(json_text(named, "namespace"), object_namespace(run->instance)),
        json_text(named, "name")};
    json_object *route = store_cached(run->job, KIND_HTTP_ROUTE, object_address(run->instance));
    bool is_missing = !store_cached(run->job, KIND_GATEWAY, address) &&
                      store_availability(run->job, KIND_GATEWAY) == AVAILABLE;

    instance_run_depend_on(run, "ingresses", address);
    /* Unless all was settled, the cache has the route of an earlier spec. */
    return exposed_by_gateway(run->arena, run->effective, run->host_settled ? route : NULL,
                              is_missing);
}

static struct exposed_ingress_facts observe_ingress(struct instance_run *run)
{
    struct address own = part_address(run->arena, run->instance, PART_TLS);
    struct exposed_ingress_facts facts = {
        .effective = run->effective,
        .ingress = store_cached(run->job, KIND_INGRESS, object_address(run->instance)),
        .missing_certificate = run->secrets.missing_certificate,
        .is_open = run->installed,
    };

    if (store_availability(run->job, KIND_INGRESS_CLASS) == AVAILABLE)
        facts.classes = store_linked(run->job, KIND_INGRESS_CLASS, LINK_ALL, "");
    if (web_expects_certificate(run->effective) && !run->has_certificate)
        facts.missing_certificate = key_join(run->arena, own.namespace, own.name);
    return facts;
}

/*
 * Kubernetes gives the default class only to a new Ingress. One that has waited for a default gets
 * it from us, and not by an apply, since the next apply would take it away.
 */
static bool assign_late_default(struct instance_run *run, struct exposed_ingress_facts *facts)
{
    const char *class = exposed_class_to_assign(facts);

    if (!class || !condition_has_reason(object_condition(run->instance, "Exposed"),
                                        REASON_NO_DEFAULT_INGRESS_CLASS))
        return true;
    json_object *edited = json_copy(run->arena, facts->ingress);
    json_set(edited, "spec.ingressClassName", json_string(run->arena, class));
    return store_update(run->job, KIND_INGRESS, &facts->ingress, edited);
}

bool exposure_report(struct instance_run *run)
{
    json_object *gateway = json_at(run->effective, "ingress.gateway");
    struct exposed_report report = {0};

    if (json_at(run->effective, "ingress.host") && gateway) {
        report = report_gateway(run, gateway);
    } else if (json_at(run->effective, "ingress.host")) {
        struct exposed_ingress_facts facts = observe_ingress(run);
        if (!assign_late_default(run, &facts))
            return false;
        report = exposed_by_ingress(run->arena, &facts);
    }
    const char *state = report.is_exposed ? "True" : "False";
    status_set_condition(run->job, run->status, "Exposed", report.reason ? state : NULL,
                         report.reason, report.message);
    return true;
}
