/* A spec's layers and refusals, and what a tenant may say. */
#include "t/unit/harness.h"

#include "lib/kube/quantity.h"
#include "lib/model/instance/spec.h"

TEST(layers)
{
    static const struct {
        const char *spec, *profile, *effective;
    } rows[] = {
        {"{}", NULL,
         "{version: stable, replicas: 1, persistence: {enabled: true, size: 20Gi}, database: "
         "{type: postgresql, managed: true}, resources: {requests: {cpu: 500m, memory: 512Mi}, "
         "limits: {cpu: '2', memory: 2Gi}}}"},
        {"{profile: testing}", NULL,
         "{persistence: {size: 10Gi}, database: {managed: true}, resources: {requests: {cpu: 250m, "
         "memory: 256Mi}, limits: {cpu: '1', memory: 1Gi}}}"},
        {"{profile: development, version: 33}", NULL,
         "{version: '33', database: {type: sqlite, managed: false}, redis: {enabled: false}}"},
        {"{profile: development, database: {managed: true}}", NULL,
         "{database: {type: postgresql, managed: true}}"},
        {"{database: {credentialsSecret: db}}", "{spec: {defaults: {database: {managed: true}}}}",
         "{database: {managed: false, credentialsSecret: db}}"},
        {"{profile: own, resources: {limits: {cpu: '4'}}}",
         "{spec: {base: testing, defaults: {resources: {limits: {cpu: '3', memory: 3Gi}}}}}",
         "{resources: {requests: {cpu: 250m}, limits: {cpu: '4', memory: 3Gi}}}"},
        {"{profile: development}", "{spec: {defaults: {persistence: {size: 3Gi}}}}",
         "{database: {type: sqlite}, persistence: {size: 3Gi}}"},
        {"{image: {pullSecrets: [c]}}", "{spec: {defaults: {image: {pullSecrets: [a, b]}}}}",
         "{image: {pullSecrets: [c]}}"},
        {"{persistence: {size: 1Gi}, helm: {values: {persistence: {size: 5Gi}}}}", NULL,
         "{persistence: {size: 5Gi}}"},
        {"{ingress: {host: Cloud.Example.COM}}", NULL,
         "{ingress: {enabled: true, host: cloud.example.com}}"},
        {"{ingress: {host: a.example, enabled: false}}", NULL,
         "{ingress: {enabled: false, host: null}}"},
        {"{replicas: 2, redis: {credentialsSecret: r}}", NULL,
         "{replicas: 2, redis: {enabled: true}}"},
    };

    array_each (row, rows) {
        about(row->spec);
        expect_fields(spec_resolve(arena, tree(row->spec), tree(row->profile), error),
                      row->effective);
    }
}

TEST(refusals_name_the_field)
{
    static const struct {
        const char *spec, *reason, *field;
    } rows[] = {
        {"{profile: none}", "ProfileNotFound", "spec.profile"},
        {"{ingress: {host: '*.example.com'}}", "InvalidHost", "spec.ingress.host"},
        {"{ingress: {host: 'https://a.example'}}", "InvalidHost", "spec.ingress.host"},
        {"{ingress: {host: LocalHost}}", "InvalidHost", "spec.ingress.host"},
        {"{ingress: {host: 192.0.2.1}}", "InvalidHost", "spec.ingress.host"},
        {"{persistence: {size: 20GB}}", "InvalidSpec", "spec.persistence.size"},
        {"{persistence: {enabled: false}}", "InvalidSpec", "spec.persistence.enabled"},
        {"{persistence: {enabled: false}, database: {type: mysql, credentialsSecret: db}}",
         "InvalidSpec", "sqlite"},
        {"{ingress: {tls: {external: true, secretName: t}}}", "InvalidSpec",
         "spec.ingress.tls.external"},
        {"{replicas: 2}", "InvalidSpec", "spec.redis.enabled"},
        {"{replicas: 2, redis: {enabled: true}, profile: development}", "InvalidSpec", "SQLite"},
        {"{database: {type: mysql}}", "InvalidSpec", "spec.database.credentialsSecret"},
        {"{database: {type: sqlite, credentialsSecret: db}}", "InvalidSpec", "spec.database.type"},
        {"{s3: {enabled: true}}", "InvalidSpec", "spec.s3.credentialsSecret"},
        {"{mail: {enabled: true}}", "InvalidSpec", "spec.mail.credentialsSecret"},
        {"{settings: {system: {trusted_domains: [a]}}}", "InvalidSpec", "trusted_domains"},
    };

    array_each (row, rows) {
        about(row->spec);
        expect_text(outcome(spec_resolve(arena, tree(row->spec), NULL, error), error), row->reason);
        expect_mention(error->text, row->field);
    }
}

TEST(urls_and_quantities)
{
    expect_text(spec_url(arena, tree("{ingress: {host: a.example, tls: {enabled: true}}}")),
                "https://a.example");
    expect_text(spec_url(arena, tree("{ingress: {host: a.example}}")), "http://a.example");
    expect_text(spec_url(arena, tree("{}")), NULL);
    expect_number(quantity_bytes("1.5Gi"), 1610612736);
    expect_number(quantity_bytes("2G"), 2e9);
    expect_number(quantity_bytes("3k"), 3000);
    expect_number(quantity_bytes("-1Gi"), 0);
}
