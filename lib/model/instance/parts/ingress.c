/* Building the Ingress. */
#include "lib/model/instance/parts/ingress.h"

#include "lib/base/embed.h"
#include "lib/base/text.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/host.h"
#include "lib/model/instance/web.h"

EMBED_FILE(default_annotations, "conf/ingress-annotations.yaml");

static json_object *annotations_for(struct arena *arena, json_object *effective)
{
    json_object *all = embed_read_yaml(arena, default_annotations);
    json_object *ours = json_at(all, "always");
    const char *service = json_text(effective, "helm.values.service.type");
    long asked = web_upload_bytes(effective), limit = asked ? asked : WEB_DEFAULT_UPLOAD_BYTES;

    json_each (key, json_at(all, "uploadSize"))
        json_put(ours, json_text(key, ""), json_string(arena, text_format(arena, "%ld", limit)));
    if (text_equal(text_or(service, "ClusterIP"), "ClusterIP"))
        ours = json_merge(arena, ours, json_at(all, "withoutNodePort"));
    return json_merge(arena, ours, json_at(effective, "ingress.annotations"));
}

static bool asks_cert_manager(json_object *ingress)
{
    return object_annotation(ingress, "cert-manager.io/issuer") ||
           object_annotation(ingress, "cert-manager.io/cluster-issuer") ||
           object_annotation(ingress, "kubernetes.io/tls-acme");
}

static json_object *rules_for(struct arena *arena, json_object *hosts,
                              const struct part_facts *facts)
{
    json_object *rules = json_build(arena, "[]");

    json_each (host, hosts)
        json_append(rules, json_build(arena,
                                      "{host: %p, http: {paths: [{path: '/', pathType: 'Prefix',"
                                      " backend: {service: {name: %s, port: {number: %ld}}}}]}}",
                                      host, object_name(facts->instance),
                                      web_service_port(facts->effective)));
    return rules;
}

json_object *ingress_build(struct arena *arena, const struct part *part,
                           const struct part_facts *facts)
{
    json_object *instance = facts->instance, *effective = facts->effective;
    json_object *ingress = part_new(arena, part->kind, instance, part->name);
    json_object *hosts = host_list(arena, effective);
    const char *certificate =
        json_at(effective, "ingress.tls.secretName") ? PART_COPY("tls") : PART_TLS;

    json_set(ingress, "metadata.annotations", annotations_for(arena, effective));
    json_put(ingress, "spec",
             json_build(arena, "{ingressClassName: %s, rules: %p}",
                        json_text(effective, "ingress.className"), rules_for(arena, hosts, facts)));
    /* cert-manager issues only what an Ingress names, and people still come by HTTP meanwhile. */
    bool ordering =
        json_flag(effective, "ingress.tls.postponed", false) && asks_cert_manager(ingress);
    if (ordering)
        object_set_annotation(ingress, "nginx.ingress.kubernetes.io/ssl-redirect", "false");
    if (ordering || (json_flag(effective, "ingress.tls.enabled", false) &&
                     !json_flag(effective, "ingress.tls.external", false)))
        json_set(ingress, "spec.tls",
                 json_build(arena, "[{hosts: %p, secretName: %s}]", hosts,
                            part_address(arena, instance, certificate).name));
    return ingress;
}
