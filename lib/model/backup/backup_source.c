/* Reading the values as the chart's templates do. */
#include "lib/model/backup/backup_source.h"

#include <string.h>

#include "lib/model/api/names.h"
#include "lib/model/instance/pods/pod_owner.h"

#define MAIN_VOLUME "nextcloud-main"
#define DATA_VOLUME "nextcloud-data"

enum { WWW_DATA = 33, ALPINE_WWW_DATA = 82 };

/* The chart takes an empty text for an absent one. */
static const char *given(json_object *values, const char *path)
{
    const char *text = json_spelling(values, path);
    return text && *text ? text : NULL;
}

static json_object *volume_of(struct arena *arena, const char *name, json_object *persistence,
                              const char *own_claim)
{
    const char *host_path = given(persistence, "hostPath");

    if (host_path)
        return json_build(arena, "{name: %s, hostPath: {path: %s, type: 'Directory'}}", name,
                          host_path);
    return json_build(arena, "{name: %s, persistentVolumeClaim: {claimName: %s}}", name,
                      text_or(given(persistence, "existingClaim"), own_claim));
}

static struct source_folder folder_of(struct arena *arena, const char *volume,
                                      json_object *persistence, const char *name)
{
    const char *parent = given(persistence, "subPath");
    return (struct source_folder){volume,
                                  parent ? text_format(arena, "%s/%s", parent, name) : name};
}

static void read_volumes(struct arena *arena, const char *instance, json_object *values,
                         struct backup_source *source)
{
    json_object *claim = json_at(values, "persistence"), *data = json_at(claim, "nextcloudData");
    json_object *web_root = json_at(values, "nextcloud.persistence");

    source->volumes =
        json_build(arena, "[%p]",
                   volume_of(arena, MAIN_VOLUME, claim, part_name(arena, instance, PART_VOLUME)));
    source->home = folder_of(arena, MAIN_VOLUME, web_root, "root");
    source->html = folder_of(arena, MAIN_VOLUME, web_root, "html");
    source->config = folder_of(arena, MAIN_VOLUME, web_root, "config");
    source->custom_apps = folder_of(arena, MAIN_VOLUME, web_root, "custom_apps");
    source->themes = folder_of(arena, MAIN_VOLUME, web_root, "themes");
    source->data = folder_of(arena, MAIN_VOLUME, claim, "data");
    if (!json_flag(data, "enabled", false) || !json_flag(claim, "enabled", true))
        return;
    json_append(source->volumes,
                volume_of(arena, DATA_VOLUME, data, part_name(arena, instance, "nextcloud-data")));
    source->data = folder_of(arena, DATA_VOLUME, data, "data");
}

static void read_owner(struct arena *arena, json_object *values, struct backup_source *source)
{
    json_object *context = json_at(values, "nextcloud.podSecurityContext");
    int usual_group = json_flag(values, "nginx.enabled", false) ? ALPINE_WWW_DATA : WWW_DATA;

    if (json_count(context) == 0)
        context = json_build(arena, "{fsGroup: %d}", usual_group);
    source->user = pod_owner_of_values(values).user;
    source->group = pod_owner_of_values(values).group;
    source->fs_group =
        json_at(json_merge(arena, json_at(values, "securityContext"), context), "fsGroup");
}

static void read_database(struct arena *arena, const char *instance, json_object *values,
                          struct backup_source *source)
{
    const char *secret = given(values, "externalDatabase.existingSecret.secretName");

    if (json_flag(values, "internalDatabase.enabled", true)) {
        source->database = "sqlite";
        source->sqlite_file = text_format(
            arena, "%s.db", text_or(given(values, "internalDatabase.name"), "nextcloud"));
    } else if (json_flag(values, "mariadb.enabled", false)) {
        source->database = "mysql";
    } else if (json_flag(values, "postgresql.enabled", false)) {
        source->database = "postgresql";
    } else {
        bool is_postgresql = text_equal(given(values, "externalDatabase.type"), "postgresql");
        source->database = is_postgresql ? "postgresql" : "mysql";
        source->is_managed = text_equal(secret, part_name(arena, instance, PART_POSTGRESQL));
        if (source->is_managed ||
            text_equal(secret, part_name(arena, instance, PART_COPY("database"))))
            source->login_secret = secret;
    }
}

static const char *secret_of(json_object *variable)
{
    return json_text(variable, "valueFrom.secretKeyRef.name");
}

static void read_redis(struct arena *arena, const char *instance, json_object *values,
                       struct backup_source *source)
{
    json_object *variables = json_at(values, "nextcloud.extraEnv");
    json_object *host = json_find(variables, "name", "REDIS_HOST");

    if (text_equal(secret_of(host), part_name(arena, instance, PART_REDIS)))
        source->redis = "managed";
    else if (host || json_flag(values, "redis.enabled", false) ||
             json_flag(values, "externalRedis.enabled", false))
        source->redis = "external";
    source->redis_variables = json_build(arena, "[]");
    json_each (variable, secret_of(host) ? variables : NULL)
        if (text_starts_with(json_text(variable, "name"), "REDIS_HOST") && secret_of(variable))
            json_append(source->redis_variables, variable);
}

static void read_tls(struct arena *arena, json_object *values, struct backup_source *source)
{
    json_object *variables = json_at(values, "nextcloud.extraEnv");
    json_object *volumes = json_at(values, "nextcloud.extraVolumes");

    source->tls_variables =
        json_build(arena, "[%p, %p]", json_find(variables, "name", "DB_SSLMODE"),
                   json_find(variables, "name", "DB_SSLROOTCERT"));
    source->authorities = json_build(arena, "[%p, %p]", json_find(volumes, "name", VOLUME_DATABASE),
                                     json_find(volumes, "name", VOLUME_REDIS));
}

const char *backup_source_data_path(struct arena *arena, json_object *values)
{
    const char *path = text_or(given(values, "nextcloud.datadir"), "/var/www/html/data");
    size_t length = strlen(path);

    while (length > 0 && path[length - 1] == '/')
        length--;
    return text_copy(arena, path, length);
}

struct backup_source backup_source_read(struct arena *arena, const char *instance,
                                        json_object *values)
{
    const char *bucket_secret = secret_of(
        json_find(json_at(values, "nextcloud.extraEnv"), "name", "OBJECTSTORE_S3_BUCKET"));
    struct backup_source source = {0};

    read_volumes(arena, instance, values, &source);
    read_owner(arena, values, &source);
    read_database(arena, instance, values, &source);
    read_redis(arena, instance, values, &source);
    read_tls(arena, values, &source);
    if (text_equal(bucket_secret, part_name(arena, instance, PART_COPY("s3"))))
        source.objects_secret = bucket_secret;
    return source;
}
