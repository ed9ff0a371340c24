/* From each login in the values to a Secret, and the field that names it. */
#include "contrib/kubectl-nextcloud/from_values/carry_logins.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/from_values/login_sources.h"
#include "lib/base/base64.h"
#include "lib/base/text.h"
#include "lib/kube/secret.h"
#include "lib/model/api/kind.h"
#include "lib/model/instance/reference.h"

enum { SHORTEST_PASSWORD = 10 };

static const char *take(struct translation *translation, const char *path, const char *usual)
{
    json_object *value = translation_take(translation, path);
    const char *name = json_text(value, "name"), *key = json_text(value, "key");

    if (!name || !key)
        return text_or(json_spelling(value, ""), usual);
    json_object *secret = translation->reader.read(translation->reader.context, name);
    const char *text = secret_value(translation->arena, secret, key);
    if (!text)
        translation_leave_out(translation, path,
                              text_format(translation->arena,
                                          "it is the key %s of the Secret %s, which %s", key, name,
                                          secret ? "lacks it" : "cannot be read"));
    return text;
}

/* A Service's short name finds nothing from the instance's own namespace. */
static const char *take_host(struct translation *translation, const char *path)
{
    struct arena *arena = translation->arena;
    const char *host = take(translation, path, NULL);

    if (!text_matches(host, "^[-a-z0-9]+(:[0-9]+)?$") || text_starts_with(host, "localhost"))
        return host;
    int length = (int)strcspn(host, ":");
    if (translation->namespace)
        return text_format(arena, "%.*s.%s.svc%s", length, host, translation->namespace,
                           host + length);
    translation_remark(
        translation,
        text_format(arena, "%s is a short name; give -n, so that its namespace is added.", path));
    return host;
}

/* NULL if the operator would take this login for the spec's field; else why not. */
static const char *fault_of(struct translation *translation, const char *field, json_object *secret)
{
    struct arena *arena = translation->arena;
    json_object *stored =
        json_build(arena, "{metadata: %p, data: {}}", json_at(secret, "metadata"));
    struct error error;

    json_each_member (entry, json_at(secret, "stringData")) {
        const char *text = json_text(entry.value, "");
        json_put(json_at(stored, "data"), entry.key,
                 json_string(arena, base64_encode(arena, text, strlen(text))));
    }
    if (reference_values(arena, json_build(arena, "{field: %s}", field), translation->spec, stored,
                         &error))
        return NULL;
    return text_format(arena, "%s", error.text);
}

/* A Nextcloud that went on without its database or its bucket would put the data elsewhere. */
static bool add_login(struct translation *translation, const char *section, const char *source,
                      json_object *login)
{
    struct arena *arena = translation->arena;
    const char *field = text_format(arena, "%s.credentialsSecret", section);
    const char *name = text_format(arena, "%s-%s-login", translation->name, section);
    json_object *secret = kind_new_object(arena, KIND_SECRET, (struct address){.name = name});

    json_put(secret, "stringData", login);
    const char *fault = fault_of(translation, field, secret);
    if (fault)
        translation_leave_out(translation, source, fault);
    if (fault && !text_is_among(section, TEXTS("database", "s3")))
        return false;
    translation->is_incomplete |= fault != NULL;
    json_append(translation->secrets, secret);
    translation_set_text(translation, field, name);
    return true;
}

static void carry_admin(struct translation *translation)
{
    json_object *given = json_at(translation->values, "nextcloud");
    const char *secret = json_text(given, "password.name");

    if (text_equal(json_text(given, "username.name"), secret) &&
        text_equal(json_text(given, "username.key"), "username") &&
        text_equal(json_text(given, "password.key"), "password")) {
        translation_set_text(translation, "admin.credentialsSecret", secret);
        json_put(given, "username", NULL);
        json_put(given, "password", NULL);
        return;
    }
    bool has_only_name = json_at(given, "username") && !json_at(given, "password");
    const char *username = take(translation, "nextcloud.username", "admin");
    const char *password = take(translation, "nextcloud.password", NULL);
    if (has_only_name)
        translation_leave_out(translation, "nextcloud.username",
                              "without a password, the admin's login is generated");
    else if (password &&
             add_login(translation, "admin", "nextcloud.password",
                       json_build(translation->arena, "{username: %s, password: %s}", username,
                                  password)) &&
             strlen(password) < SHORTEST_PASSWORD)
        translation_remark(translation,
                           "Nextcloud refuses an admin's password of under 10 characters, "
                           "unless its password policy is changed.");
}

static void carry_external_database(struct translation *translation)
{
    struct arena *arena = translation->arena;
    const char *type = take(translation, "externalDatabase.type", "mysql");
    const char *host = take(translation, "externalDatabase.host", NULL);
    const char *name = take(translation, "externalDatabase.database", "nextcloud");
    const char *user = take(translation, "externalDatabase.user", "nextcloud");
    const char *password = take(translation, "externalDatabase.password", NULL);
    const char *port = take(translation, "externalDatabase.port", NULL);

    translation_set_text(translation, "database.type",
                         text_equal(type, "postgresql") ? type : "mysql");
    add_login(translation, "database", "externalDatabase",
              json_build(arena, "{host: %s, port: %s, name: %s, user: %s, password: %s}", host,
                         port, name, user, password));
    translation_leave_rest(translation, "externalDatabase", NULL,
                           "spec.database has no such field");
    translation_remark(translation,
                       "The database must be empty. To bring an existing Nextcloud's data, "
                       "use kubectl nextcloud import --from-release.");
}

static void carry_managed_database(struct translation *translation, const char *chart)
{
    struct arena *arena = translation->arena;

    translation_set(translation, "database",
                    json_build(arena, "{type: 'postgresql', managed: true}"));
    translation_move_text(translation, text_format(arena, "%s.primary.persistence.size", chart),
                          "database.postgres.storage.size", "^[0-9]+[MGT]i?$");
    translation_take(translation, chart);
    translation_take(translation, "externalDatabase");
    translation_leave_out(translation, chart,
                          "a managed PostgreSQL with a generated login takes its place");
}

static void carry_database(struct translation *translation)
{
    json_object *values = translation->values;
    bool asks_for_sqlite =
        json_flag(translation_take(translation, "internalDatabase.enabled"), "", false);

    if (json_flag(values, "mariadb.enabled", false))
        carry_managed_database(translation, "mariadb");
    else if (json_flag(values, "postgresql.enabled", false))
        carry_managed_database(translation, "postgresql");
    else if (json_at(values, "externalDatabase.host") ||
             json_flag(values, "externalDatabase.enabled", false))
        carry_external_database(translation);
    else if (asks_for_sqlite)
        translation_set_text(translation, "database.type", "sqlite");
    if (asks_for_sqlite && !text_equal(json_text(translation->spec, "database.type"), "sqlite"))
        translation_leave_out(translation, "internalDatabase.enabled",
                              "the file names a database server too");
}

static void carry_redis(struct translation *translation)
{
    struct arena *arena = translation->arena;

    if (json_flag(translation->values, "redis.enabled", false)) {
        translation_take(translation, "redis");
        translation_take(translation, "externalRedis");
        translation_leave_out(translation, "redis",
                              "a managed Redis with a generated login takes its place");
    } else if (json_at(translation->values, "externalRedis.host")) {
        const char *host = take_host(translation, "externalRedis.host");
        const char *port = take(translation, "externalRedis.port", NULL);
        bool has_password = json_count(json_at(translation->values, "externalRedis.password")) > 0;
        const char *password = take(translation, "externalRedis.password", NULL);
        translation_leave_rest(translation, "externalRedis", NULL, "spec.redis has no such field");
        if ((has_password && !password) ||
            !add_login(
                translation, "redis", "externalRedis",
                json_build(arena, "{host: %s, port: %s, password: %s}", host, port, password)))
            translation_remark(translation, "A managed Redis takes the place of the external one.");
    } else {
        return;
    }
    translation_set(translation, "redis.enabled", json_boolean(arena, true));
}

static void carry_s3(struct translation *translation)
{
    struct arena *arena = translation->arena;

    if (!json_at(translation->values, S3 ".bucket"))
        return;
    bool has_host = json_count(json_at(translation->values, S3 ".host")) > 0;
    const char *host = take_host(translation, S3 ".host");
    bool is_plain = text_equal(take(translation, S3 ".ssl", NULL), "false");
    const char *port = take(translation, S3 ".port", is_plain ? "80" : "443");
    bool by_path = text_equal(take(translation, S3 ".usePathStyle", NULL), "true");
    const char *bucket = take(translation, S3 ".bucket", NULL);
    const char *region = take(translation, S3 ".region", "eu-west-1");
    const char *access_key = take(translation, S3 ".accessKey", NULL);
    const char *secret_key = take(translation, S3 ".secretKey", NULL);
    const char *endpoint =
        host ? text_format(arena, "%s://%s:%s", is_plain ? "http" : "https", host, port) : NULL;

    translation->is_incomplete |= has_host && !host;
    add_login(
        translation, "s3", S3,
        json_build(
            arena,
            "{endpoint: %s, pathStyle: %s, region: %s, bucket: %s, accessKey: %s, secretKey: %s}",
            endpoint, host && !by_path ? "false" : NULL, region, bucket, access_key, secret_key));
    translation_leave_rest(
        translation, S3,
        json_build(arena, "{legacyAuth: false, autoCreate: false, storageClass: 'STANDARD'}"),
        "spec.s3 has no such field");
}

static void carry_mail(struct translation *translation)
{
    struct arena *arena = translation->arena;
    bool is_of_chart = json_at(translation->values, MAIL ".enabled");

    if (!json_at(translation->values, MAIL ".smtp.host"))
        return;
    bool says_security = json_at(translation->values, MAIL ".smtp.secure") || !is_of_chart;
    const char *security =
        text_lower(arena, take(translation, MAIL ".smtp.secure", says_security ? "" : "ssl"));
    json_object *login = json_build(arena, "{smtpSecure: %s}",
                                    text_equal(security, "ssl")               ? "ssl"
                                    : text_matches(security, "^(start)?tls$") ? "tls"
                                                                              : NULL);
    static const struct {
        const char *key, *path, *usual;
    } keys[] = {
        {"fromAddress", MAIL ".fromAddress", "user"},
        {"domain", MAIL ".domain"},

        {"smtpPort", MAIL ".smtp.port", "465"},
        {"smtpAuthType", MAIL ".smtp.authtype"},
        {"smtpName", MAIL ".smtp.name"},
        {"smtpPassword", MAIL ".smtp.password"},
    };

    if (*security && !json_at(login, "smtpSecure") &&
        !text_is_among(security, TEXTS("none", "false")))
        translation_leave_out(translation, MAIL ".smtp.secure", "it is neither ssl nor tls");
    array_each (key, keys)
        json_put(login, key->key,
                 json_string(arena, take(translation, key->path, is_of_chart ? key->usual : NULL)));
    json_put(login, "smtpHost", json_string(arena, take_host(translation, MAIL ".smtp.host")));
    add_login(translation, "mail", MAIL, login);
    translation_leave_rest(translation, MAIL, NULL, "spec.mail has no such field");
}

void carry_logins(struct translation *translation)
{
    login_sources_gather(translation);
    carry_admin(translation);
    carry_database(translation);
    carry_redis(translation);
    carry_s3(translation);
    carry_mail(translation);
}
