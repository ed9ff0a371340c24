/* The condition Exposed. */
#include "t/unit/harness.h"

#include "lib/model/api/kind.h"
#include "lib/model/instance/exposed.h"

#define SAYS(fields)                                                                               \
    "{metadata: {generation: 2}, status: {parents: [{conditions: [{type: Accepted, " fields "}]}]" \
    "}}"
#define OTHER "{metadata: {name: other}}"
#define DEFAULT                                                                            \
    "{metadata: {name: usual, annotations: {ingressclass.kubernetes.io/is-default-class: " \
    "'true'}}}"

TEST(a_route)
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
    json_object *spec =
        tree("{ingress: {tls: {secretName: s}, gateway: {name: public, namespace: edge}}}");

    array_each (row, rows) {
        struct exposed_report report = exposed_by_gateway(arena, spec, tree(row->route), false);
        about(text_or(row->route, "no route"));
        expect_text(reason_name(report.reason), row->reason);
        expect(report.is_exposed == text_equal(row->reason, "RouteAccepted"));
        expect_mention(report.message, row->mention);
    }
    expect_number(exposed_by_gateway(arena, spec, tree(SAYS("status: 'True'")), true).reason,
                  REASON_GATEWAY_NOT_FOUND);
}

TEST(an_ingress)
{
    static const struct {
        const char *seen, *reason, *class_to_assign;
    } rows[] = {
        {"{}", "NoDefaultIngressClass"},
        {"{classes: null}", "IngressConfigured"},
        {"{classes: [" OTHER ", " DEFAULT "]}", "IngressClassNotFound"},
        {"{classes: [" DEFAULT "]}", "IngressClassNotFound", "usual"},
        {"{classes: [" DEFAULT "], ingress: null}", "none"},
        {"{classes: [" DEFAULT "], ingress: {spec: {ingressClassName: gone}}}",
         "IngressClassNotFound"},
        {"{effective: {ingress: {className: typo}}, ingress: null}", "IngressClassNotFound"},
        {"{effective: {ingress: {className: other}}}", "IngressConfigured"},
        {"{effective: {ingress: {className: other}}, missing: n/tls}", "CertificateMissing"},
        {"{effective: {ingress: {annotations: {kubernetes.io/ingress.class: gce}}}}",
         "IngressConfigured"},
        {"{ingress: {status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}}", "IngressConfigured"},
    };

    array_each (row, rows) {
        json_object *seen = tree_over("{ingress: {}, classes: [" OTHER "]}", row->seen);
        struct exposed_ingress_facts facts = {
            json_at(seen, "effective"), kind_compact(arena, KIND_INGRESS, json_at(seen, "ingress")),
            json_at(seen, "classes"), json_text(seen, "missing"), json_at(seen, "ingress")};
        struct exposed_report report = exposed_by_ingress(arena, &facts);
        about(row->seen);
        expect_text(text_or(reason_name(report.reason), "none"), row->reason);
        expect(report.is_exposed == text_equal(row->reason, "IngressConfigured"));
        expect_text(text_or(exposed_class_to_assign(&facts), ""),
                    text_or(row->class_to_assign, ""));
    }
}
