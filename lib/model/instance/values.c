/* From an effective spec to the chart's values. */
#include "lib/model/instance/values.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/apache.h"
#include "lib/model/instance/bucket_hook.h"
#include "lib/model/instance/helm_values/companions.h"
#include "lib/model/instance/helm_values/exporter.h"
#include "lib/model/instance/helm_values/values_overlay.h"
#include "lib/model/instance/parts/pod_template.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/pods/confinement.h"
#include "lib/model/instance/pods/pod_resources.h"
#include "lib/model/instance/schedule.h"
#include "lib/model/instance/servers/server_values.h"

EMBED_FILE(fixed_values, "conf/values.yaml");

struct builder {
    struct arena *arena;
    const struct values_input *input;
    json_object *spec, *values;
};

static const char *part(const struct builder *builder, const char *name)
{
    return part_name(builder->arena, builder->input->instance.name, name);
}

static void add(struct builder *builder, json_object *more)
{
    builder->values = json_merge(builder->arena, builder->values, more);
}

static void add_variable(struct builder *builder, const char *name, const char *value)
{
    json_append(json_at(builder->values, "nextcloud.extraEnv"),
                json_build(builder->arena, "{name: %s, value: %s}", name, value));
}

static void add_secret_variable(struct builder *builder, const char *name, const char *secret,
                                const char *key, bool optional)
{
    json_append(
        json_at(builder->values, "nextcloud.extraEnv"),
        json_build(builder->arena,
                   "{name: %s, valueFrom: {secretKeyRef: {name: %s, key: %s, optional: %p}}}", name,
                   part(builder, secret), key, json_boolean(builder->arena, optional)));
}

/* The chart wants registry, repository and tag apart, and has a default for the first. */
static void add_image(struct builder *builder)
{
    struct arena *arena = builder->arena;
    char *pinned = text_format(arena, "%s", builder->input->pinned->image);
    char *colon = strchr(text_or(strrchr(pinned, '/'), pinned), ':');
    const char *tag = text_format(arena, "%s-apache", builder->input->pinned->version);

    if (colon) {
        *colon = '\0';
        tag = colon + 1;
    }
    const char *repository = text_or(json_text(builder->spec, "image.repository"), pinned);
    const char *registry = NULL;
    if (text_matches(repository, "^([^/]*[.:][^/]*|localhost)/")) {
        registry = text_copy(arena, repository, strcspn(repository, "/"));
        repository += strlen(registry) + 1;
    } else if (!strchr(repository, '/')) {
        repository = text_format(arena, "library/%s", repository);
    }

    json_object *pull_secrets =
        pod_template_pull_secrets(arena, builder->input->instance.name, builder->spec);
    add(builder,
        json_build(
            arena,
            "{image: {registry: %s, repository: %s, tag: %s, pullPolicy: %s, pullSecrets: %p}}",
            registry, repository, text_or(json_spelling(builder->spec, "image.tag"), tag),
            json_text(builder->spec, "image.pullPolicy"), pull_secrets));
}

static void add_database(struct builder *builder)
{
    const char *type = json_text(builder->spec, "database.type");
    bool managed = json_flag(builder->spec, "database.managed", false);
    const char *secret = managed ? PART_POSTGRESQL : PART_COPY("database");

    if (text_equal(type, "sqlite"))
        return;
    add(builder,
        json_build(builder->arena,
                   "{internalDatabase: {enabled: false},"
                   " externalDatabase: {enabled: true, type: %s, existingSecret: {"
                   "   enabled: true, secretName: %s, hostKey: 'address',"
                   "   databaseKey: 'name', usernameKey: 'user', passwordKey: 'password'}}}",
                   type, part(builder, secret)));
    /* The image reads its own variables only to install. These two let a login be rotated. */
    if (!managed) {
        add_secret_variable(builder, "NC_dbuser", secret, "user", false);
        add_secret_variable(builder, "NC_dbpassword", secret, "password", false);
    }
}

static void add_redis(struct builder *builder)
{
    const char *secret =
        json_at(builder->spec, "redis.credentialsSecret") ? PART_COPY("redis") : PART_REDIS;

    if (!json_flag(builder->spec, "redis.enabled", false))
        return;
    add_secret_variable(builder, "REDIS_HOST", secret, "serverHost", false);
    add_secret_variable(builder, "REDIS_HOST_PORT", secret, "serverPort", false);
    add_secret_variable(builder, "REDIS_HOST_PASSWORD", secret, "password", true);
}

static void add_s3(struct builder *builder)
{
    static const struct {
        const char *variable, *key;
        bool optional;
    } variables[] = {
        {"OBJECTSTORE_S3_BUCKET", "bucket", false},
        {"OBJECTSTORE_S3_KEY", "accessKey", false},
        {"OBJECTSTORE_S3_SECRET", "secretKey", false},
        {"OBJECTSTORE_S3_HOST", "serverHost", true},
        {"OBJECTSTORE_S3_PORT", "serverPort", true},
        {"OBJECTSTORE_S3_SSL", "useSsl", true},
        {"OBJECTSTORE_S3_USEPATH_STYLE", "usePathStyle", true},
        {"OBJECTSTORE_S3_REGION", "region", true},
    };
    const struct values_input *input = builder->input;

    if (!json_flag(builder->spec, "s3.enabled", false))
        return;
    array_each (entry, variables)
        add_secret_variable(builder, entry->variable, PART_COPY("s3"), entry->key, entry->optional);
    const char *prefix =
        text_or(input->object_prefix,
                placement_object_prefix(builder->arena, input->instance, &input->origin));
    add_variable(builder, "OBJECTSTORE_S3_OBJECT_PREFIX",
                 text_format(builder->arena, "%surn:oid:", prefix));
    bucket_hook_add(builder->arena, builder->values);
}

static void add_volumes(struct builder *builder)
{
    bool persistent = json_flag(builder->spec, "persistence.enabled", true);

    add(builder, json_build(builder->arena,
                            "{persistence: {enabled: %p, existingClaim: %s},"
                            " nextcloud: {extraVolumes: ["
                            "   {name: 'operator', configMap: {name: %s, optional: true}}]}}",
                            json_boolean(builder->arena, persistent),
                            persistent ? part(builder, PART_VOLUME) : NULL,
                            part(builder, PART_START_SCRIPT)));
}

static void add_scheduling(struct builder *builder)
{
    json_object *access_mode = json_member(builder->input->placement, PLACE_ACCESS_MODE);
    json_object *nextclouds_pods =
        json_build(builder->arena, "{matchLabels: {%s: %s, %s: 'app'}}", LABEL_INSTANCE,
                   builder->input->instance.name, LABEL_COMPONENT);

    add(builder, json_at(builder->spec, "scheduling"));
    /* By the volume and not by the replicas, so that adding one restarts no other. */
    if (text_equal(json_text(access_mode, ""), "ReadWriteMany"))
        json_set(builder->values, "affinity.podAntiAffinity",
                 json_build(builder->arena,
                            "{preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100,"
                            "   podAffinityTerm: {"
                            "     topologyKey: 'kubernetes.io/hostname', labelSelector: %p}}]}",
                            nextclouds_pods));
    else /* The cron pod mounts the volume too, which only one node can. */
        json_set(builder->values, "cronjob.cronjob.affinity.podAffinity",
                 json_build(builder->arena,
                            "{requiredDuringSchedulingIgnoredDuringExecution: [{"
                            "   topologyKey: 'kubernetes.io/hostname', labelSelector: %p}]}",
                            nextclouds_pods));
}

/* Each instance has its own minute of the five, so that the tenants' runs do not come at once. */
static void add_cron(struct builder *builder)
{
    struct arena *arena = builder->arena;
    struct address instance = builder->input->instance;
    long minute = schedule_tick_offset(key_join(arena, instance.namespace, instance.name), 5);

    add(builder, json_build(arena, "{cronjob: {cronjob: {schedule: %s, resources: %p}}}",
                            text_format(arena, "%ld-59/5 * * * *", minute),
                            pod_resources_of_cron(arena, json_at(builder->spec, "resources"))));
}

json_object *values_build(struct arena *arena, const struct values_input *input)
{
    SCOPED_ARENA(scratch);
    struct builder builder = {scratch, input, input->effective,
                              embed_read_yaml(scratch, fixed_values)};
    long replicas = json_integer(builder.spec, "replicas", 1);
    const char *name = input->instance.name;
    bool has_exporter = exporter_is_wanted(builder.spec);

    json_put(builder.values, "resources", json_at(builder.spec, "resources"));
    add_image(&builder);
    add_database(&builder);
    add_redis(&builder);
    add_s3(&builder);
    add_volumes(&builder);
    server_values_add(scratch, builder.values, name, input->logins);
    add_scheduling(&builder);
    add_cron(&builder);
    apache_add_values(builder.values, builder.spec);
    builder.values = values_overlay(scratch, builder.values, json_at(builder.spec, "helm.values"));
    if (input->stays_root)
        json_set(builder.values, "nextcloud.securityContext.runAsUser", json_build(scratch, "0"));
    confinement_add(scratch, builder.values, input->assigned);
    companions_complete(scratch, builder.values);

    /* Last comes what the operator finds its own objects by. */
    add(&builder, json_build(scratch,
                             "{fullnameOverride: %s, replicaCount: %ld, podLabels: {%s: %s},"
                             " deploymentLabels: {%s: %s}, podAnnotations: {%s: %s},"
                             " nextcloud: {existingSecret: {secretName: %s, tokenKey: %s}}}",
                             name, replicas, LABEL_INSTANCE, name, LABEL_INSTANCE, name,
                             ANNOTATION_CREDENTIALS, input->credentials,
                             part(&builder, has_exporter ? PART_EXPORTER : PART_INITIAL_ADMIN),
                             has_exporter ? EXPORTER_TOKEN_KEY : NULL));
    /* Without a lasting volume, the cron pod would see an empty one. */
    if (replicas == 0 || (!json_flag(builder.spec, "persistence.enabled", true) &&
                          !text_equal(json_text(builder.values, "cronjob.type"), "sidecar")))
        json_set(builder.values, "cronjob.enabled", json_boolean(scratch, false));
    return json_copy(arena, builder.values);
}
