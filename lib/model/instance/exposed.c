/* Judging an HTTPRoute by its status, and an Ingress by its class and certificate. */
#include "lib/model/instance/exposed.h"

#include "lib/base/text.h"

enum { LONGEST_QUOTE = 300 };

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

struct exposed_report exposed_by_gateway(struct arena *arena, json_object *effective,
                                         json_object *route, bool gateway_is_missing)
{
    json_object *gateway = json_at(effective, "ingress.gateway"), *answer = acceptance_of(route);
    const char *name =
        text_or(key_join(arena, json_text(gateway, "namespace"), json_text(gateway, "name")), "");

    if (gateway_is_missing)
        return (struct exposed_report){
            false, REASON_GATEWAY_NOT_FOUND,
            text_format(arena, "there is no Gateway %s; create it, or correct spec.ingress.gateway",
                        name)};
    if (condition_is_true(answer))
        return (struct exposed_report){
            true, REASON_ROUTE_ACCEPTED,
            text_format(arena, "the Gateway %s serves it%s", name,
                        json_at(effective, "ingress.tls.secretName")
                            ? " with its own certificates; remove spec.ingress.tls.secretName"
                            : "")};
    if (!text_equal(json_text(answer, "status"), "False"))
        return (struct exposed_report){
            false, REASON_ROUTE_NOT_ATTACHED,
            text_format(arena,
                        "no controller has attached its HTTPRoute to the Gateway %s; see that its "
                        "controller runs, or correct spec.ingress.gateway",
                        name)};
    const char *cause = text_format(arena, "%s %s", text_or(json_text(answer, "reason"), ""),
                                    text_or(json_text(answer, "message"), ""));
    return (struct exposed_report){
        false, REASON_ROUTE_REFUSED,
        text_format(arena,
                    "the Gateway %s refuses its HTTPRoute (%s); let a listener allow the "
                    "instance's namespace and host, or correct spec.ingress.gateway",
                    name, text_trim(arena, text_shorten(arena, cause, LONGEST_QUOTE)))};
}

/* Of several, Kubernetes too takes the newest, which comes first. */
static const char *default_class(json_object *classes)
{
    json_each (class, classes)
        if (text_equal(object_annotation(class, ANNOTATION_DEFAULT_INGRESS_CLASS), "true"))
            return object_name(class);
    return NULL;
}

static const char *class_of(const struct exposed_ingress_facts *facts)
{
    return text_or(json_text(facts->effective, "ingress.className"),
                   json_text(facts->ingress, "spec.ingressClassName"));
}

/* Some controllers take an Ingress without a class, and then give it an address. */
static bool needs_default(const struct exposed_ingress_facts *facts)
{
    return !class_of(facts) &&
           !json_member(json_at(facts->effective, "ingress.annotations"),
                        "kubernetes.io/ingress.class") &&
           !json_flag(facts->ingress, "hasAddress", false);
}

const char *exposed_class_to_assign(const struct exposed_ingress_facts *facts)
{
    return facts->ingress && needs_default(facts) && json_count(facts->classes) == 1
               ? default_class(facts->classes)
               : NULL;
}

struct exposed_report exposed_by_ingress(struct arena *arena,
                                         const struct exposed_ingress_facts *facts)
{
    const char *class = class_of(facts);

    if (facts->classes && class && !json_find(facts->classes, "metadata.name", class))
        return (struct exposed_report){false, REASON_INGRESS_CLASS_NOT_FOUND,
                                       text_format(arena,
                                                   "there is no IngressClass \"%s\"; create it, or "
                                                   "name another in spec.ingress.className",
                                                   class)};
    if (facts->classes && needs_default(facts) && !default_class(facts->classes))
        return (struct exposed_report){
            false, REASON_NO_DEFAULT_INGRESS_CLASS,
            "the cluster has no default IngressClass; mark one, or set spec.ingress.className"};
    if (facts->classes && facts->ingress && needs_default(facts))
        return (struct exposed_report){false, REASON_INGRESS_CLASS_NOT_FOUND,
                                       "its Ingress is older than the default IngressClass, and "
                                       "has no class; set spec.ingress.className"};
    if (facts->missing_certificate)
        return (struct exposed_report){
            false, REASON_CERTIFICATE_MISSING,
            text_format(
                arena,
                "there is no certificate in the Secret %s; provide it, or change spec.ingress.tls",
                facts->missing_certificate)};
    return facts->is_open
               ? (struct exposed_report){true, REASON_INGRESS_CONFIGURED, "its Ingress is in place"}
               : (struct exposed_report){0};
}
