/* The variables, mounts and hooks for TLS to external servers. */
#include "lib/model/instance/servers/server_values.h"

#include "lib/base/text.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/image_hook.h"

#define PUBLIC_AUTHORITIES "/etc/ssl/certs/ca-certificates.crt"
#define MYSQL_HOOK "php /operator/mysql-tls.php"

/* The file that the server's certificate is checked against, or NULL for no check. */
static const char *authority_of(json_object *login)
{
    const char *mode = json_text(login, "sslmode");
    bool verifies = text_starts_with(mode, "verify-");

    if (json_member(login, KEY_AUTHORITY) && (verifies || text_equal(mode, "require")))
        return "/" VOLUME_DATABASE "/" KEY_AUTHORITY;
    return verifies ? PUBLIC_AUTHORITIES : NULL;
}

static void append_variable(struct arena *arena, json_object *list, const char *name,
                            const char *value)
{
    if (value)
        json_append(list, json_build(arena, "{name: %s, value: %s}", name, value));
}

json_object *server_values_for_database(struct arena *arena, const char *type, json_object *login)
{
    json_object *variables = json_build(arena, "[]");

    append_variable(arena, variables, "DB_SSLMODE", json_text(login, "sslmode"));
    append_variable(arena, variables, "DB_SSLROOTCERT", authority_of(login));
    if (!text_equal(type, "postgresql"))
        return variables;
    append_variable(arena, variables, "PGSSLMODE", json_text(login, "sslmode"));
    append_variable(arena, variables, "PGSSLROOTCERT", authority_of(login));
    /* libpq gives up TLS if it may not look for this file, as in a home that is root's. */
    append_variable(arena, variables, "PGSSLCERT", "/nonexistent/postgresql.crt");
    return variables;
}

static void mount_authority(struct arena *arena, json_object *values, const char *volume,
                            const char *secret)
{
    json_append(json_at(values, "nextcloud.extraVolumes"),
                json_build(arena,
                           "{name: %s, secret: {secretName: %s, items: [{key: %s, path: %s}]}}",
                           volume, secret, KEY_AUTHORITY, KEY_AUTHORITY));
    json_append(json_at(values, "nextcloud.extraVolumeMounts"),
                json_build(arena, "{name: %s, mountPath: %s, readOnly: true}", volume,
                           text_format(arena, "/%s", volume)));
}

static void add_database(struct arena *arena, json_object *values, const char *secret,
                         json_object *login)
{
    const char *type = json_text(values, "externalDatabase.type");

    json_each (variable, server_values_for_database(arena, type, login))
        json_append(json_at(values, "nextcloud.extraEnv"), variable);
    if (text_starts_with(authority_of(login), "/" VOLUME_DATABASE))
        mount_authority(arena, values, VOLUME_DATABASE, secret);
    if (!text_equal(type, "mysql"))
        return;
    /* First, since the rest of a hook may need the database. */
    image_hook_prepend(arena, values, "pre-installation", MYSQL_HOOK " --create || exit");
    image_hook_prepend(arena, values, "pre-upgrade", MYSQL_HOOK " || exit");
    image_hook_prepend(arena, values, "before-starting", MYSQL_HOOK " || exit");
}

static void add_redis(struct arena *arena, json_object *values, const char *secret,
                      json_object *login)
{
    json_object *variables = json_at(values, "nextcloud.extraEnv");

    if (json_at(login, "user"))
        json_append(variables, json_build(arena,
                                          "{name: 'REDIS_HOST_USER',"
                                          " valueFrom: {secretKeyRef: {name: %s, key: 'user'}}}",
                                          secret));
    if (!json_at(login, "tlsHost"))
        return;
    json_set(json_find(variables, "name", "REDIS_HOST"), "valueFrom.secretKeyRef.key",
             json_string(arena, "tlsHost"));
    json_append(json_at(values, "nextcloud.extraVolumes"),
                json_build(arena,
                           "{name: 'redis-tls', secret: {secretName: %s,"
                           " items: [{key: 'phpSettings', path: 'php.ini'}]}}",
                           secret));
    json_append(json_at(values, "nextcloud.extraVolumeMounts"),
                json_build(arena, "{name: 'redis-tls', subPath: 'php.ini', readOnly: true,"
                                  " mountPath: '/usr/local/etc/php/conf.d/zz-redis-tls.ini'}"));
    if (json_member(login, KEY_AUTHORITY))
        mount_authority(arena, values, VOLUME_REDIS, secret);
}

void server_values_add(struct arena *arena, json_object *values, const char *instance,
                       json_object *logins)
{
    if (json_at(logins, "database"))
        add_database(arena, values, part_name(arena, instance, PART_COPY("database")),
                     json_at(logins, "database"));
    if (json_at(logins, "redis"))
        add_redis(arena, values, part_name(arena, instance, PART_COPY("redis")),
                  json_at(logins, "redis"));
}
