/* The tables of where else a login may stand. */
#include "contrib/kubectl-nextcloud/from_values/login_sources.h"

#include "lib/base/text.h"

#define OWN_SECRET "nextcloud.existingSecret"
#define DATABASE_SECRET "externalDatabase.existingSecret"

/* Where the name of a Secret stands, where the key for a value stands, and the chart's own key. */
static const struct {
    const char *path, *secret, *key, *usual_key;
} from_secrets[] = {
    {"nextcloud.username", OWN_SECRET ".secretName", OWN_SECRET ".usernameKey",
     "nextcloud-username"},
    {"nextcloud.password", OWN_SECRET ".secretName", OWN_SECRET ".passwordKey",
     "nextcloud-password"},
    {MAIL ".smtp.host", OWN_SECRET ".secretName", OWN_SECRET ".smtpHostKey", "smtp-host"},
    {MAIL ".smtp.name", OWN_SECRET ".secretName", OWN_SECRET ".smtpUsernameKey", "smtp-username"},
    {MAIL ".smtp.password", OWN_SECRET ".secretName", OWN_SECRET ".smtpPasswordKey",
     "smtp-password"},
    {"externalDatabase.host", DATABASE_SECRET ".secretName", DATABASE_SECRET ".hostKey"},
    {"externalDatabase.database", DATABASE_SECRET ".secretName", DATABASE_SECRET ".databaseKey"},
    {"externalDatabase.user", DATABASE_SECRET ".secretName", DATABASE_SECRET ".usernameKey",
     "db-username"},
    {"externalDatabase.password", DATABASE_SECRET ".secretName", DATABASE_SECRET ".passwordKey",
     "db-password"},
    {"externalRedis.password", "externalRedis.existingSecret.secretName",
     "externalRedis.existingSecret.passwordKey", "redis-password"},
    {S3 ".host", S3 ".existingSecret", S3 ".secretKeys.host"},
    {S3 ".bucket", S3 ".existingSecret", S3 ".secretKeys.bucket"},
    {S3 ".accessKey", S3 ".existingSecret", S3 ".secretKeys.accessKey"},
    {S3 ".secretKey", S3 ".existingSecret", S3 ".secretKeys.secretKey"},
    {S3 ".sse_c_key", S3 ".existingSecret", S3 ".secretKeys.sse_c_key"},
};

/* `sets` is what the variable's presence says besides. */
static const struct {
    const char *variable, *path, *sets, *to;
} from_variables[] = {
    {"NEXTCLOUD_ADMIN_USER", "nextcloud.username"},
    {"NEXTCLOUD_ADMIN_PASSWORD", "nextcloud.password"},
    {"POSTGRES_HOST", "externalDatabase.host", "externalDatabase.type", "postgresql"},
    {"POSTGRES_DB", "externalDatabase.database"},
    {"POSTGRES_USER", "externalDatabase.user"},
    {"POSTGRES_PASSWORD", "externalDatabase.password"},
    {"MYSQL_HOST", "externalDatabase.host", "externalDatabase.type", "mysql"},
    {"MYSQL_DATABASE", "externalDatabase.database"},
    {"MYSQL_USER", "externalDatabase.user"},
    {"MYSQL_PASSWORD", "externalDatabase.password"},
    {"REDIS_HOST", "externalRedis.host"},
    {"REDIS_HOST_PORT", "externalRedis.port"},
    {"REDIS_HOST_PASSWORD", "externalRedis.password"},
    {"SMTP_HOST", MAIL ".smtp.host"},
    {"SMTP_PORT", MAIL ".smtp.port"},
    {"SMTP_SECURE", MAIL ".smtp.secure"},
    {"SMTP_AUTHTYPE", MAIL ".smtp.authtype"},
    {"SMTP_NAME", MAIL ".smtp.name"},
    {"SMTP_PASSWORD", MAIL ".smtp.password"},
    {"MAIL_FROM_ADDRESS", MAIL ".fromAddress"},
    {"MAIL_DOMAIN", MAIL ".domain"},
    {"OBJECTSTORE_S3_HOST", S3 ".host"},
    {"OBJECTSTORE_S3_PORT", S3 ".port"},
    {"OBJECTSTORE_S3_SSL", S3 ".ssl"},
    {"OBJECTSTORE_S3_REGION", S3 ".region"},
    {"OBJECTSTORE_S3_BUCKET", S3 ".bucket"},
    {"OBJECTSTORE_S3_KEY", S3 ".accessKey"},
    {"OBJECTSTORE_S3_SECRET", S3 ".secretKey"},
    {"OBJECTSTORE_S3_USEPATH_STYLE", S3 ".usePathStyle"},
};

void login_sources_gather(struct translation *translation)
{
    struct arena *arena = translation->arena;
    json_object *values = translation->values;
    bool has_mail = json_at(values, MAIL);

    array_each (row, from_secrets) {
        const char *secret = json_text(values, row->secret), *key = json_text(values, row->key);
        key = key && *key ? key : row->usual_key;
        if (secret && *secret && key && (has_mail || !text_starts_with(row->path, MAIL)))
            json_set(values, row->path, json_build(arena, "{name: %s, key: %s}", secret, key));
    }
    array_each (row, from_variables) {
        json_object *variable = translation_take_variable(translation, row->variable);
        json_object *reference = json_at(variable, "valueFrom.secretKeyRef");
        if (reference || json_at(variable, "value"))
            json_set(values, row->path, reference ? reference : json_at(variable, "value"));
        else if (variable)
            translation_leave_out(translation,
                                  text_format(arena, "nextcloud.extraEnv[%s]", row->variable),
                                  "its value is neither in the file nor in a Secret");
        if (variable && row->sets)
            json_set(values, row->sets, json_string(arena, row->to));
    }
    for (const char *const *path =
             TEXTS(OWN_SECRET, DATABASE_SECRET, "externalRedis.existingSecret",
                   S3 ".existingSecret", S3 ".secretKeys");
         *path; path++)
        json_set(values, *path, NULL);
}
