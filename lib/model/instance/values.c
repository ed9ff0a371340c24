/* From an effective spec to the chart's values. */
#include "lib/model/instance/values.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/helm_values/values_overlay.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/reference.h"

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

    json_object *pull_secrets = json_build(arena, "[]");
    json_each (reference, reference_list(arena, builder->spec)) {
        const char *purpose = json_text(reference, "purpose");
        if (text_starts_with(purpose, "pull"))
            json_append(
                pull_secrets,
                json_string(arena, part(builder, text_format(arena, PART_COPY("%s"), purpose))));
    }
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
    add_variable(
        builder, "OBJECTSTORE_S3_OBJECT_PREFIX",
        text_format(builder->arena, "%surn:oid:",
                    placement_object_prefix(builder->arena, input->instance, &input->origin)));
}

static void add_volumes(struct builder *builder)
{
    bool persistent = json_flag(builder->spec, "persistence.enabled", true);
    json_object *access_mode = json_member(builder->input->placement, PLACE_ACCESS_MODE);

    add(builder, json_build(builder->arena,
                            "{persistence: {enabled: %p, existingClaim: %s},"
                            " nextcloud: {extraVolumes: ["
                            "   {name: 'operator', configMap: {name: %s, optional: true}}]}}",
                            json_boolean(builder->arena, persistent),
                            persistent ? part(builder, PART_VOLUME) : NULL,
                            part(builder, PART_START_SCRIPT)));

    /* The cron pod mounts the volume too, which only one node can if it is ReadWriteOnce. */
    if (!text_equal(json_text(access_mode, ""), "ReadWriteMany"))
        json_set(builder->values, "cronjob.cronjob.affinity.podAffinity",
                 json_build(builder->arena,
                            "{requiredDuringSchedulingIgnoredDuringExecution: [{"
                            "   topologyKey: 'kubernetes.io/hostname',"
                            "   labelSelector: {matchLabels: {"
                            "     %s: %s, app.kubernetes.io/component: 'app'}}}]}",
                            LABEL_INSTANCE, builder->input->instance.name));
}

json_object *values_fixed(struct arena *arena)
{
    return embed_read_yaml(arena, fixed_values);
}

json_object *values_build(struct arena *arena, const struct values_input *input)
{
    SCOPED_ARENA(scratch);
    struct builder builder = {scratch, input, input->effective, values_fixed(scratch)};
    long replicas = json_integer(builder.spec, "replicas", 1);
    const char *name = input->instance.name;

    add(&builder,
        json_build(scratch, "{resources: %p, cronjob: {cronjob: {resources: %p}}}",
                   json_at(builder.spec, "resources"), json_at(builder.spec, "resources")));
    add_image(&builder);
    add_database(&builder);
    add_redis(&builder);
    add_s3(&builder);
    add_volumes(&builder);
    builder.values = values_overlay(scratch, builder.values, json_at(builder.spec, "helm.values"));

    /* Last comes what the operator finds its own objects by. */
    add(&builder,
        json_build(scratch,
                   "{fullnameOverride: %s, replicaCount: %ld, podLabels: {%s: %s},"
                   " deploymentLabels: {%s: %s}, podAnnotations: {%s: %s},"
                   " nextcloud: {existingSecret: {secretName: %s}}}",
                   name, replicas, LABEL_INSTANCE, name, LABEL_INSTANCE, name,
                   ANNOTATION_CREDENTIALS, input->credentials, part(&builder, PART_INITIAL_ADMIN)));
    /* Without a lasting volume, the cron pod would see an empty one. */
    if (replicas == 0 || !json_flag(builder.spec, "persistence.enabled", true))
        json_set(builder.values, "cronjob.enabled", json_boolean(scratch, false));
    return json_copy(arena, builder.values);
}
