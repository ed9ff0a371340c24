/* The table of fields through which tenants would share a login. */
#include "lib/model/instance/login_sharing.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/spec.h"

#define VARIABLES "helm.values.nextcloud.extraEnv"
#define STORE "helm.values.nextcloud.objectStore"

static const struct login {
    const char *name, *cure;
} s3_key = {"S3 key", "give each a Secret of their own, through s3.credentialsSelector"},
  redis = {"Redis", "remove it and set redis.enabled, which gives each a Redis of their own"},
  volume = {"volume", "remove it, and each gets a volume of their own"};

static const struct way {
    const char *field, *switched_by;
    const struct login *login;
    const char *copy;     /* the part that holds it, if the field names a Secret */
    const char *variable; /* if the field is a list of variables, the one that counts */
    const char *setting;  /* if it is a map of settings, the same */
} ways[] = {
    {SHARED_S3_FIELD, "s3.enabled", &s3_key, PART_COPY("s3")},
    {STORE ".s3.accessKey", STORE ".s3.enabled", &s3_key},
    {STORE ".s3.existingSecret", STORE ".s3.enabled", &s3_key},
    {STORE ".swift.user.name", STORE ".swift.enabled", &s3_key},
    {VARIABLES, NULL, &s3_key, .variable = "OBJECTSTORE_S3_KEY"},
    {VARIABLES, NULL, &s3_key, .variable = "OBJECTSTORE_S3_KEY_FILE"},
    {VARIABLES, NULL, &s3_key, .variable = "OBJECTSTORE_SWIFT_USER_NAME"},

    {"redis.credentialsSecret", "redis.enabled", &redis, PART_COPY("redis")},
    {"helm.values.externalRedis.host", "helm.values.externalRedis.enabled", &redis},
    {"settings.system.redis.host", NULL, &redis},
    {"settings.system", NULL, &redis, .setting = "redis.cluster"},
    {VARIABLES, NULL, &redis, .variable = "REDIS_HOST"},

    {"helm.values.persistence.hostPath", NULL, &volume},
    {"helm.values.persistence.existingClaim", NULL, &volume},
    {"helm.values.persistence.nextcloudData.hostPath", NULL, &volume},
    {"helm.values.persistence.nextcloudData.existingClaim", NULL, &volume},
};

/* A values file that was copied whole has the chart's empty defaults. */
static json_object *value_in(json_object *layer, const struct way *way)
{
    json_object *value = json_at(layer, way->field);

    if (way->variable)
        return json_find(value, "name", way->variable);
    if (way->setting)
        return json_at(json_member(value, way->setting), "seeds");
    return text_equal(json_text(value, ""), "") ? NULL : value;
}

static bool is_in(json_object *layer, const struct login_layers *layers, const struct way *way)
{
    return json_equal(value_in(layer, way), value_in(layers->effective, way));
}

/* An instance's spec is its claim's over its template's. */
static bool is_hosts(const struct login_layers *layers, const struct way *way)
{
    return value_in(layers->effective, way) &&
           (!is_in(layers->spec, layers, way) ||
            (is_in(layers->template, layers, way) && !is_in(layers->claim, layers, way)));
}

bool login_sharing_is_hosts(const struct login_layers *layers, const char *field)
{
    return is_hosts(layers, &(struct way){field});
}

static bool shares(const struct login_layers *layers, const struct way *way)
{
    return (!way->switched_by || json_flag(layers->effective, way->switched_by, false)) &&
           is_hosts(layers, way);
}

bool login_sharing_is_allowed(json_object *config)
{
    return json_find(json_at(config, "nextcloud.tenants.allow"), "", "sharedLogins");
}

static const char *describe(struct arena *arena, const struct login_layers *layers,
                            const struct way *way, const char *verb)
{
    const char *source =
        is_in(layers->spec, layers, way)
            ? "the pool's template"
            : text_format(arena, "the profile \"%s\"", spec_profile_name(layers->spec));

    return text_format(arena,
                       "%s in %s %s all its tenants one %s; %s, or add sharedLogins to "
                       "nextcloud.tenants.allow if they trust each other",
                       way->field, source, verb, way->login->name, way->login->cure);
}

static bool refuse_way(const struct login_layers *layers, const struct way *way,
                       struct error *error)
{
    SCOPED_ARENA(arena);
    return refuse(error, REASON_LOGIN_SHARED, "%s", describe(arena, layers, way, "would give"));
}

bool login_sharing_check_new(const struct login_layers *layers, json_object *config,
                             struct error *error)
{
    array_each (way, ways)
        if (shares(layers, way) && !login_sharing_is_allowed(config))
            return refuse_way(layers, way, error);
    return true;
}

static bool was_made_from(struct arena *arena, const struct record *record, struct address secret)
{
    return json_member(
        record->released.revisions,
        text_format(arena, "Secret %s", key_join(arena, secret.namespace, secret.name)));
}

static const char *name_of(const struct way *way)
{
    return text_or(way->variable, text_or(way->setting, way->field));
}

/* A retained instance reads its copy in place of the template's Secret, and so gains nothing. */
static bool has_it_already(struct arena *arena, const struct login_sharing_facts *facts,
                           const struct way *way)
{
    struct address original = {json_text(facts->config, "namespace"),
                               json_text(facts->layers.effective, way->field)};

    /* An earlier operator noted nothing, and allowed everything. */
    if (!way->copy)
        return facts->record->shared_logins
                   ? json_member(facts->record->shared_logins, name_of(way)) != NULL
                   : facts->record->released.digest != NULL;
    return was_made_from(arena, facts->record, original) ||
           was_made_from(arena, facts->record, part_address(arena, facts->instance, way->copy)) ||
           (instance_is_retained(facts->instance) &&
            is_in(facts->layers.spec, &facts->layers, way));
}

bool login_sharing_check(struct arena *arena, const struct login_sharing_facts *facts,
                         const char **notice_r, struct error *error)
{
    *notice_r = NULL;
    array_each (way, ways) {
        if (!shares(&facts->layers, way) || login_sharing_is_allowed(facts->config) ||
            (facts->has_own_s3_key && text_equal(way->field, SHARED_S3_FIELD)))
            continue;
        if (!has_it_already(arena, facts, way))
            return refuse_way(&facts->layers, way, error);
        *notice_r = text_or(*notice_r, describe(arena, &facts->layers, way, "gives"));
    }
    return true;
}

json_object *login_sharing_note(struct arena *arena, const struct login_layers *layers)
{
    json_object *note = json_build(arena, "{}");

    array_each (way, ways)
        if (!way->copy && shares(layers, way))
            json_put(note, name_of(way), json_boolean(arena, true));
    return note;
}
