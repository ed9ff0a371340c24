/* spec.ingress beyond its hosts, and what the Ingress makes of it. */
#include "t/unit/harness.h"

#include "lib/model/instance/parts/ingress.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/web.h"

#define BODY_SIZE "nginx.ingress.kubernetes.io/proxy-body-size"
#define TARGET_TYPE "alb.ingress.kubernetes.io/target-type"
#define FIFTEEN "b, c, d, e, f, g, h, i, j, k, l, m, 'n', o, p"

static json_object *resolved(struct arena *arena, const char *spec, struct error *error)
{
    about(spec);
    return spec_resolve(arena, tree_over("{ingress: {host: a}}", spec), NULL, error);
}

TEST(refusals)
{
    static const struct example rows[] = {
        {"{ingress: {trustedProxies: [10.0.0.1, 0.0.0.0/0, '2001:db8::/128']}}", NULL},
        {"{ingress: {trustedProxies: []}}", NULL},
        {"{ingress: {trustedProxies: [10.0.0.0/33]}}", "\"10.0.0.0/33\" is no address"},
        {"{ingress: {trustedProxies: [10.0.0.0/-1]}}", "is no address"},
        {"{ingress: {trustedProxies: [10.0.0/8]}}", "is no address"},
        {"{ingress: {trustedProxies: ['1::2::3']}}", "is no address"},
        {"{ingress: {trustedProxies: []}, settings: {system: {trusted_proxies: []}}}",
         "remove the second"},
        {"{ingress: {maxUploadSize: 100m}}", "spec.ingress.maxUploadSize is no size"},
        {"{ingress: {maxUploadSize: 1Gi}, helm: {values: {image: {flavor: fpm}, nginx: {enabled: "
         "true}}}}",
         "client_max_body_size"},
        {"{ingress: {gateway: {name: g}, aliases: [" FIFTEEN "]}}", NULL},
        {"{ingress: {gateway: {name: g}, aliases: [" FIFTEEN ", q]}}", "at most 15"},
    };

    array_each (row, rows) {
        json_object *effective = resolved(arena, row->given, error);
        expect_text(outcome(effective, error), row->expected ? "InvalidSpec" : "ok");
        if (row->expected)
            expect_mention(error->text, row->expected);
    }
}

TEST(certificates)
{
    static const struct {
        const char *spec;
        bool is_sure, expects;
    } rows[] = {
        {"{}", false, true},
        {"{ingress: {tls: {external: true}}}", true, false},
        {"{ingress: {tls: {secretName: s}}}", true, false},
        {"{ingress: {gateway: {name: g}}}", true, false},
        {"{ingress: {gateway: {name: g}, tls: {enabled: false}}}", false, false},
        {"{ingress: {enabled: false, tls: {external: true}}}", false, false},
    };

    array_each (row, rows) {
        json_object *effective = resolved(arena, row->spec, error);
        expect(web_is_sure_of_certificate(effective) == row->is_sure);
        expect(web_expects_certificate(effective) == row->expects);
    }
}

TEST(the_annotations_of_the_ingress)
{
    static const struct example rows[] = {
        {"{}", "{" BODY_SIZE ": '17179869184', " TARGET_TYPE ": ip}"},
        {"{ingress: {maxUploadSize: 2Gi}}", "{" BODY_SIZE ": '2147483648'}"},
        {"{ingress: {annotations: {" BODY_SIZE ": 1g}}}", "{" BODY_SIZE ": 1g}"},
        {"{helm: {values: {service: {type: NodePort}}}}", "{" TARGET_TYPE ": null}"},
    };

    array_each (row, rows) {
        struct part_facts facts = {tree("{metadata: {name: nc}}"),
                                   resolved(arena, row->given, error)};
        json_object *ingress = ingress_build(arena, &(struct part){.kind = KIND_INGRESS}, &facts);
        expect_fields(json_at(ingress, "metadata.annotations"), row->expected);
        json_each_member (annotation, json_at(ingress, "metadata.annotations"))
            expect(json_text(annotation.value, ""));
    }
}
