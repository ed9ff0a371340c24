/* What a tenant may take. */
#include "t/unit/harness.h"

#include "lib/config/config.h"
#include "lib/model/pool/tenant_limits.h"

#define MAP \
    "{spec: {versions: {32.0.2: {}, 33.0.2: {}, 33.0.10: {}}, aliases: {lts: 32, stable: 33}}}"

struct row {
    const char *spec, *instance;
    const char *mention; /* NULL if it passes */
};

static void check_row(struct arena *arena, const char *tenants, const struct row *row)
{
    struct error error;
    const char *file = text_format(arena, "nextcloud: {tenants: %s}", tenants);
    struct tenant_limits_facts facts = {tree(row->spec), tree(row->instance), tree(MAP),
                                        config_parse(arena, "f", file, &error)};

    about(row->spec);
    expect(facts.config);
    expect_text(outcome(tenant_limits_check(&facts, &error), &error),
                row->mention ? "FieldNotAllowed" : "ok");
    if (row->mention)
        expect_mention(error.text, row->mention);
}

TEST(every_way_to_ask_has_its_default_limit)
{
    static const struct row rows[] = {
        {"{replicas: 4, persistence: {size: 1024Gi}, resources: {limits: {cpu: 8000m, memory: "
         "16Gi}}}"},
        {"{replicas: 0, resources: {requests: {cpu: 0, memory: 0Mi}}}"},
        {"{resources: {limits: {memory: 17G}}, persistence: {size: 1.09T}}"},
        {"{settings: {apps: {persistence: {size: 2Ti}}}, quota: {perUser: 2Ti}}"},
        {"{replicas: 5}", NULL, "spec.replicas is 5, and a Nextcloud may ask for at most 4"},
        {"{persistence: {size: 10Ti}}", NULL, "nextcloud.tenants.limits.storage"},
        {"{persistence: {size: 1.1T}}", NULL, "spec.persistence.size"},
        {"{resources: {requests: {cpu: 64}}}", NULL, "nextcloud.tenants.limits.cpu"},
        {"{resources: {limits: {cpu: 8001m}}}", NULL, "spec.resources.limits.cpu"},
        {"{resources: {limits: {cpu: 1k}}}", NULL, "spec.resources.limits.cpu"},
        {"{resources: {limits: {memory: 17179869185}}}", NULL, "limits.memory"},
        {"{resources: {limits: {memory: 0}}}", NULL, "sets no plain bound"},
        {"{resources: {limits: {cpu: 0.0m}}}", NULL, "sets no plain bound"},
        {"{resources: {limits: {hugepages-2Mi: 17Gi}}}", NULL, "tenants.limits.memory"},
        {"{resources: {requests: {ephemeral-storage: 2Ti}}}", NULL, "tenants.limits.storage"},
        {"{database: {postgres: {storage: {size: 1Pi}}}}", NULL, "postgres.storage.size"},
        {"{database: {postgres: {resources: {limits: {cpu: 9}}}}}", NULL, "postgres.resources"},
        {"{redis: {resources: {requests: {memory: 32Gi}}}}", NULL, "spec.redis.resources"},
        {"{helm: {values: {resources: {limits: {cpu: '1e3'}}}}}", NULL, "sets no plain bound"},
        {"{helm: {values: {imaginary: {replicaCount: 50}}}}", NULL, "tenants.limits.replicas"},
        {"{helm: {values: {persistence: {nextcloudData: {size: 2Ti}}}}}", NULL, "nextcloudData"},
        {"{helm: {values: {nextcloud: {extraSidecarContainers: [{}, {resources: {limits: {cpu: "
         "9}}}]}}}}",
         NULL, "extraSidecarContainers.resources.limits.cpu"},
        {"{version: 32}"},
    };

    array_each (row, rows)
        check_row(arena, "{}", row);
}

TEST(only_what_grows_is_bound)
{
    static const struct row rows[] = {
        {"{persistence: {size: 5Gi}, replicas: 1}", "{spec: {persistence: {size: 5Gi}}}"},
        {"{persistence: {size: 5120Mi}}", "{spec: {persistence: {size: 5Gi}}}"},
        {"{resources: {limits: {cpu: 2}}}", "{spec: {resources: {limits: {cpu: 3}}}}"},
        {"{resources: {limits: {cpu: 0, memory: 1Gi}}}", "{spec: {resources: {limits: {cpu: 0}}}}"},
        {"{persistence: {size: 6Gi}}", "{spec: {persistence: {size: 5Gi}}}", "at most 2Gi"},
        {"{resources: {requests: {cpu: 3}}}", "{spec: {resources: {limits: {cpu: 3}}}}",
         "at most 0.5"},
    };

    array_each (row, rows)
        check_row(arena, "{limits: {storage: 2Gi, cpu: 0.5}}", row);
}

TEST(the_oldest_version)
{
    static const struct row rows[] = {
        {"{}"},
        {"{version: 33}"},
        {"{version: stable}"},
        {"{version: 33.0.10}"},
        {"{version: typo, image: {tag: custom}}"},
        {"{version: 32}", "{spec: {version: '32'}}"},
        {"{version: 32}", "{spec: {version: stable}, status: {desired: {version: 32.0.2}}}"},
        {"{version: 33.0.2}", NULL, "none older than 33.0.9"},
        {"{version: 32}", NULL, "spec.version means the version 32.0.2"},
        {"{version: lts}", NULL, "32.0.2"},
        {"{version: 9}", NULL, "nextcloud.tenants.minVersion"},
        {"{version: 32}", "{spec: {version: 31}, status: {desired: {version: 31.0.1}}}", "32.0.2"},
        {"{image: {tag: 28-apache}}", NULL, "spec.image.tag"},
        {"{helm: {values: {image: {tag: 28}}}}", NULL, "spec.helm.values.image.tag"},
    };

    array_each (row, rows)
        check_row(arena, "{minVersion: 33.0.9}", row);
}
