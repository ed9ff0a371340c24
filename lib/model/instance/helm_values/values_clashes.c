/* The rules that look into a value. */
#include "lib/model/instance/helm_values/values_clashes.h"

#include <stdint.h>
#include <string.h>

#include "lib/base/buffer.h"
#include "lib/base/text.h"
#include "lib/model/instance/helm_values/objections.h"
#include "lib/model/instance/helm_values/root_needs.h"

struct review {
    struct arena *arena;
    json_object *spec, *values, *objections;
};

/* `when` is a field of the spec that must be set or on for the rule to hold, or NULL. */
struct rule {
    const char *pattern, *cure, *when;
    bool allows_host; /* it does not hold for a value that names spec.ingress.host */
};

static const struct rule variable_rules[] = {
    {"^NEXTCLOUD_ADMIN_", "use spec.admin.credentialsSecret"},
    {"^(NEXTCLOUD_TRUSTED_DOMAINS|NC_trusted_domains)$", "use spec.ingress.aliases"},
    {"^(OVERWRITE(HOST|CLIURL)|NC_overwritehost)$", "use spec.ingress.host", .allows_host = true},
    {"^(TRUSTED_PROXIES|NC_trusted_proxies)$", "use spec.ingress.trustedProxies alone",
     "ingress.trustedProxies"},
    {"^(POSTGRES|MYSQL)_(HOST|DB|DATABASE|USER|PASSWORD)(_FILE)?$|^SQLITE_DATABASE$|"
     "^NC_db(type|host|port|name|user|password)$",
     "use spec.database.credentialsSecret"},
    {"^REDIS_HOST(_PORT|_PASSWORD|_PASSWORD_FILE)?$", "use spec.redis.credentialsSecret"},
    {"^OBJECTSTORE_S3_(BUCKET|HOST|PORT|KEY|SECRET|OBJECT_PREFIX)(_FILE)?$",
     "use spec.s3.credentialsSecret"},
    {"^OBJECTSTORE_S3_SSE_C_KEY", "a backup cannot read such objects; remove it, or spec.backups",
     "backups.data.credentialsSecret"},
    {"^OBJECTSTORE_SWIFT_", "remove it, or spec.s3", "s3.enabled"},
    {"^(SMTP_|MAIL_(FROM_ADDRESS|DOMAIN)$)", "use spec.mail.credentialsSecret alone",
     "mail.enabled"},
    {"^(NEXTCLOUD_DATA_DIR|NC_datadirectory)$", "use nextcloud.datadir"},
    {"^NC_(maintenance|config_is_read_only|installed|version)$", "remove it; it is the operator's"},
};

/* Nextcloud lays a list in such a file over ours element by element, which garbles both. */
#define SETS(keys) "['\"](" keys ")['\"][[:space:]]*(=>|][^;]*=)"
static const struct rule config_rules[] = {
    {SETS("trusted_domains"), "it sets trusted_domains; use spec.ingress.aliases"},
    {SETS("trusted_proxies"), "it sets trusted_proxies; use spec.ingress.trustedProxies alone",
     "ingress.trustedProxies"},
    {SETS("overwritehost|overwrite\\.cli\\.url"), "it names another host; use spec.ingress.host",
     .allows_host = true},
    {"['\"]redis['\"][^;]*['\"]host['\"][]=>[:space:]]+['\"]|" SETS("redis\\.cluster"),
     "it names a Redis; use spec.redis"},
    {SETS("dbtype|dbhost|dbport|dbuser|dbpassword|dbtableprefix"),
     "it names a database; use spec.database"},
    {SETS("bucket"), "it names a bucket; use spec.s3.credentialsSecret"},
    {SETS("datadirectory"), "it sets datadirectory; use nextcloud.datadir"},
    {SETS("mail_smtphost"), "it names a mail server; use spec.mail alone", "mail.enabled"},
    {SETS("config_is_read_only") ">?[[:space:]]*true",
     "occ has to write; remove config_is_read_only"},
    {SETS("maintenance|installed"), "it sets maintenance or installed, which are the operator's"},
};

static void object_to(struct review *review, const char *path, const char *item, json_object *value,
                      const char *cure)
{
    objections_add(review->objections,
                   (struct objection){path, item, cure, value, OBJECTION_REFUSED});
}

static void object_if(struct review *review, bool clashes, const char *path, const char *cure)
{
    if (clashes)
        object_to(review, path, NULL, json_at(review->values, path), cure);
}

static bool is_on(const struct review *review, const char *path)
{
    return json_flag(review->values, path, false);
}

static bool breaks(const struct review *review, const struct rule *rule, const char *text)
{
    json_object *field = json_at(review->spec, text_or(rule->when, ""));

    return field && json_flag(field, "", true) && text_matches(text, rule->pattern);
}

static bool is_excused(const struct review *review, const struct rule *rule, const char *value)
{
    const char *host = json_text(review->spec, "ingress.host");

    return rule->allows_host && host && value && strstr(value, host);
}

static void check_variables(struct review *review)
{
    json_each (variable, json_at(review->values, "nextcloud.extraEnv"))
        array_each (rule, variable_rules)
            if (breaks(review, rule, json_text(variable, "name")) &&
                !is_excused(review, rule, json_text(variable, "value")))
                object_to(review, "nextcloud.extraEnv", json_text(variable, "name"), variable,
                          rule->cure);
}

static const char *without_comments(struct arena *arena, const char *php)
{
    struct buffer *code = buffer_new(arena, SIZE_MAX / 4);

    for (size_t length; *php; php += length) {
        char first = php[strspn(php, " \t")];
        length = strcspn(php, "\n");
        length += php[length] == '\n';
        if (first != '/' && first != '#' && first != '*')
            buffer_append(code, php, length);
    }
    return buffer_text(code);
}

/* Once there is one file in `configs`, the image no longer brings its own, and the chart must. */
static void check_default_configs(struct review *review, json_object *files)
{
    static const struct rule needed[] = {
        {"apps.config.php", "remove it; backups and upgrades need apps in custom_apps"},
        {"redis.config.php", "remove it; spec.redis needs that file", "redis.enabled"},
        {"s3.config.php", "remove it; spec.s3 needs that file", "s3.enabled"},
    };

    array_each (file, needed) {
        json_object *wanted =
            json_member(json_at(review->values, "nextcloud.defaultConfigs"), file->pattern);
        if (json_count(files) > 0 && !json_flag(wanted, "", true) &&
            !json_member(files, file->pattern) && breaks(review, file, file->pattern))
            object_to(review, "nextcloud.defaultConfigs", file->pattern, wanted, file->cure);
    }
}

static void check_configs(struct review *review)
{
    json_object *files = json_at(review->values, "nextcloud.configs");

    json_each_member (file, files) {
        const char *code = without_comments(review->arena, text_or(json_text(file.value, ""), ""));
        json_object *cures = json_build(review->arena, "[]");
        array_each (rule, config_rules)
            if (breaks(review, rule, code) && !is_excused(review, rule, code))
                json_append(cures, json_string(review->arena, rule->cure));
        if (text_equal(file.key, "config.php") || text_starts_with(file.key, "operator-"))
            json_append(cures,
                        json_string(review->arena, "that file has to be written; rename yours"));
        if (json_count(cures) > 0)
            object_to(review, "nextcloud.configs", file.key, file.value,
                      json_join(review->arena, cures, ", and "));
    }
    check_default_configs(review, files);
    json_object *sessions =
        json_member(json_at(review->values, "nextcloud.phpConfigs"), "redis-session.ini");
    if (sessions && json_flag(review->spec, "redis.enabled", false))
        object_to(review, "nextcloud.phpConfigs", "redis-session.ini", sessions,
                  "the image writes that file for spec.redis; rename yours");
}

static void check_names(struct review *review)
{
    static const char *const marks[] = {"podLabels",
                                        "deploymentLabels",
                                        "podAnnotations",
                                        "deploymentAnnotations",
                                        "cronjob.cronjob.podLabels",
                                        "metrics.podLabels",
                                        "imaginary.podLabels"};
    static const struct {
        const char *list, *key, *taken;
    } elements[] = {
        {"nextcloud.extraVolumes", "name", "^(operator(-.*)?|php-session|no-token|redis-tls)$"},
        {"nextcloud.extraVolumeMounts", "mountPath", "^/operator(/|$)"},
        {"nextcloud.extraInitContainers", "name", "^prepare-volume$"},
        {"nextcloud.extraSidecarContainers", "name", "^prepare-volume$"},
    };

    array_each (path, marks)
        json_each_member (mark, json_at(review->values, *path))
            if (text_starts_with(mark.key, "k8s.bnerd.com/") ||
                (strstr(*path, "Labels") &&
                 text_matches(mark.key, "^app\\.kubernetes\\.io/(name|instance|component)$")))
                object_to(review, *path, mark.key, mark.value,
                          "remove it; pods are found by that key");
    array_each (row, elements)
        json_each (element, json_at(review->values, row->list))
            if (text_matches(json_text(element, row->key), row->taken))
                object_to(review, row->list, json_text(element, "name"), element,
                          text_format(review->arena, "the operator uses that %s; choose another",
                                      row->key));
}

/* A tag of the user's decides the flavour, and may be of an image that says nothing about it. */
static void check_image(struct review *review)
{
    const char *flavor = json_text(review->values, "image.flavor");
    const char *tag = text_or(json_spelling(review->values, "image.tag"),
                              json_spelling(review->spec, "image.tag"));
    bool is_fpm = text_matches(text_or(tag, flavor), "fpm");
    bool is_apache =
        tag ? text_matches(tag, "apache|^([0-9.]+|latest|stable|production)$") : !is_fpm;
    bool has_other_server = tag && json_at(review->values, "nextcloud.extraSidecarContainers");

    object_if(review, text_equal(tag, ""), "image.tag",
              "an empty one means the chart's version; remove it, and use spec.version");
    object_if(review, flavor && !tag && !text_is_among(flavor, TEXTS("fpm", "fpm-alpine")),
              "image.flavor", "make it apache, fpm or fpm-alpine, or use spec.image.tag");
    object_if(review, is_on(review, "nginx.enabled") && is_apache, "nginx",
              tag ? "it needs an fpm image; change the tag, or use spec.version and image.flavor"
                  : "it needs an fpm image; set image.flavor to fpm");
    object_if(review,
              !is_on(review, "nginx.enabled") && is_fpm && !has_other_server &&
                  (!tag || json_at(review->values, "image.tag")),
              tag ? "image.tag" : "image.flavor", "fpm serves no HTTP; set nginx.enabled too");
}

static bool has_probe(const struct review *review, const char *name)
{
    json_object *probe = NULL;

    return !json_object_object_get_ex(review->values, name, &probe) ||
           (probe && json_flag(probe, "enabled", true));
}

static void check_combinations(struct review *review)
{
    const char *cron = json_text(review->values, "cronjob.type");
    bool cron_lacks_volume = !json_flag(review->spec, "persistence.enabled", true) ||
                             json_at(review->values, "persistence.hostPath") ||
                             json_at(review->values, "persistence.nextcloudData.hostPath");

    object_if(review,
              !has_probe(review, "startupProbe") &&
                  (has_probe(review, "livenessProbe") || !has_probe(review, "readinessProbe")),
              "startupProbe", "leave it enabled; it shields an install or an upgrade");
    object_if(review, cron && !text_is_among(cron, TEXTS("cronjob", "sidecar")), "cronjob.type",
              "make it cronjob or sidecar");
    object_if(review,
              text_equal(cron, "cronjob") && cron_lacks_volume &&
                  json_flag(review->values, "cronjob.enabled", true),
              "cronjob.type", "a pod of its own needs a volume claim; make it sidecar");
    object_if(review,
              is_on(review, "nextcloud.objectStore.swift.enabled") &&
                  json_flag(review->spec, "s3.enabled", false),
              "nextcloud.objectStore.swift", "remove it, or spec.s3");
    object_if(
        review,
        is_on(review, "metrics.enabled") && json_at(review->spec, "settings.apps.serverinfo.token"),
        "metrics", "the operator makes its token; remove spec.settings.apps.serverinfo.token");
}

void values_clashes_find(json_object *effective, json_object *objections)
{
    SCOPED_ARENA(arena);
    struct review review = {arena, effective, json_at(effective, "helm.values"), objections};

    check_image(&review);
    check_variables(&review);
    check_configs(&review);
    check_names(&review);
    check_combinations(&review);
    root_needs_find(review.values, objections);
}
