/* Who may set which field of a spec. */
#include "lib/model/instance/spec_fields.h"

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/occ_steps.h"
#include "lib/model/instance/spec_size.h"

typedef bool tenant_rule(json_object *spec, json_object *tenants, struct error *error);

static tenant_rule check_annotations, check_bucket, check_backup_bucket;

static const struct field {
    const char *path;
    enum {
        HOST,   /* and all below it, unless nextcloud.tenants.allow has the path */
        TENANT, /* a single value, so that a new field beside it is closed */
    } owner;
    tenant_rule *rule; /* what else a tenant's spec must satisfy */
} fields[] = {
    {"backups.data", HOST, check_backup_bucket},
    {"helm", HOST},
    {"image", HOST},
    {"ingress.gateway", HOST},
    {"ingress.trustedProxies", HOST},
    {"scheduling", HOST},
    {"mail.credentialsSelector", HOST},
    {"networkPolicy", HOST},
    {"s3.credentialsSelector", HOST},
    {"settings.system", HOST},

    {"version", TENANT},
    {"replicas", TENANT},
    {"profile", TENANT},
    {"reclaimPolicy", TENANT},
    {"poolSelector.matchLabels.*", TENANT},
    {"poolSelector.matchExpressions.key", TENANT},
    {"poolSelector.matchExpressions.operator", TENANT},
    {"poolSelector.matchExpressions.values", TENANT},
    {"restoreFrom.nextcloud", TENANT},
    {"restoreFrom.repository", TENANT},
    {"restoreFrom.import.version", TENANT},
    {"restoreFrom.snapshot", TENANT},
    {"restoreFrom.testCopy", TENANT},
    {"resources.requests.*", TENANT},
    {"resources.limits.*", TENANT},
    {"maintenance.windowStart", TENANT},
    {"maintenance.autoUpdate", TENANT},
    {"maintenance.repairApps", TENANT},

    {"ingress.enabled", TENANT},
    {"ingress.host", TENANT},
    {"ingress.className", TENANT},
    {"ingress.annotations.*", TENANT, check_annotations},
    {"ingress.tls.enabled", TENANT},
    {"ingress.tls.external", TENANT},
    {"ingress.tls.secretName", TENANT},

    {"persistence.enabled", TENANT},
    {"persistence.size", TENANT},
    {"persistence.storageClass", TENANT},
    {"persistence.accessMode", TENANT},
    {"database.type", TENANT},
    {"database.managed", TENANT},
    {"database.credentialsSecret", TENANT},
    {"database.deleteOnCleanup", TENANT},
    {"database.postgres.storage.size", TENANT},
    {"database.postgres.storage.storageClass", TENANT},
    {"database.postgres.resources.requests.*", TENANT},
    {"database.postgres.resources.limits.*", TENANT},
    {"redis.resources.requests.*", TENANT},
    {"redis.resources.limits.*", TENANT},
    {"redis.enabled", TENANT},
    {"redis.credentialsSecret", TENANT},
    {"s3.enabled", TENANT},
    {"s3.credentialsSecret", TENANT},
    {"s3.bucket", TENANT, check_bucket},
    {"s3.deleteOnCleanup", TENANT},

    {"admin.credentialsSecret", TENANT},
    {"mail.enabled", TENANT},
    {"mail.credentialsSecret", TENANT},
    {"settings.apps.*.*", TENANT},

    {"apps.calendar.enabled", TENANT},
    {"apps.contacts.enabled", TENANT},
    {"apps.deck.enabled", TENANT},
    {"apps.groupfolders.enabled", TENANT},
    {"apps.mail.enabled", TENANT},
    {"apps.notes.enabled", TENANT},
    {"apps.tasks.enabled", TENANT},
    {"apps.user_oidc.enabled", TENANT},
    {"apps.richdocuments.enabled", TENANT},
    {"apps.richdocuments.wopiUrl", TENANT},
    {"apps.spreed.enabled", TENANT},
    {"apps.spreed.stunServers", TENANT},
    {"apps.spreed.turnServers.server", TENANT},
    {"apps.spreed.turnServers.schemes", TENANT},
    {"apps.spreed.turnServers.protocols", TENANT},
    {"apps.spreed.turnSecretRef.name", TENANT},
    {"apps.spreed.turnSecretRef.key", TENANT},
    {"apps.spreed.signalingServers.server", TENANT},
    {"apps.spreed.signalingServers.verify", TENANT},
    {"apps.spreed.signalingSecretRef.name", TENANT},
    {"apps.spreed.signalingSecretRef.key", TENANT},
    {"apps.custom.*.enabled", TENANT},
    {"apps.custom.*.appId", TENANT},
};

static bool check_annotations(json_object *spec, json_object *tenants, struct error *error)
{
    json_each_member (annotation, json_at(spec, "ingress.annotations"))
        if (!json_find(json_at(tenants, "ingressAnnotations"), "", annotation.key))
            return refuse(error, REASON_FIELD_NOT_ALLOWED,
                          "spec.ingress.annotations may not have %s; remove it, or have an "
                          "administrator add it to nextcloud.tenants.ingressAnnotations",
                          annotation.key);
    return true;
}

static bool check_bucket(json_object *spec, json_object *tenants, struct error *error)
{
    return !json_at(spec, "s3.bucket") || json_at(spec, "s3.credentialsSecret") ||
           refuse(error, REASON_FIELD_NOT_ALLOWED,
                  "spec.s3.bucket would use somebody else's keys; set "
                  "spec.s3.credentialsSecret too");
}

static bool check_backup_bucket(json_object *spec, json_object *tenants, struct error *error)
{
    json_object *data = json_at(spec, "backups.data");

    return !(json_at(data, "bucket") || json_at(data, "endpoint")) ||
           json_at(data, "credentialsSecret") ||
           refuse(error, REASON_FIELD_NOT_ALLOWED,
                  "the bucket in spec.backups.data would use somebody else's keys; set "
                  "spec.backups.data.credentialsSecret too");
}

json_object *spec_fields_tree(struct arena *arena)
{
    json_object *tree = json_build(arena, "{}"), *open = json_boolean(arena, true);

    for (const struct occ_step *step = occ_steps; step->name; step++)
        for (const char *const *path = step->opens; path && *path; path++)
            json_set(tree, *path, open);
    array_each (field, fields)
        json_set(tree, field->path, field->owner == HOST ? json_string(arena, field->path) : open);
    return tree;
}

static bool check_host_field(json_object *value, const char *name, json_object *tenants,
                             struct error *error)
{
    bool is_empty = json_object_is_type(value, json_type_object) && json_count(value) == 0;

    return is_empty || json_find(json_at(tenants, "allow"), "", name) ||
           refuse(error, REASON_FIELD_NOT_ALLOWED,
                  "spec.%s is not allowed on a Nextcloud; remove it, or have an administrator add "
                  "it to nextcloud.tenants.allow",
                  name);
}

/* `rows` is the part of the tree for `value`, which is at `path`. */
static bool check_value(json_object *value, json_object *rows, const char *path,
                        json_object *tenants, struct error *error)
{
    SCOPED_ARENA(arena);

    if (!rows)
        return refuse(error, REASON_FIELD_NOT_ALLOWED,
                      "%.200s is not allowed on a Nextcloud; remove it, or have an administrator "
                      "set it in a pool's template or a profile",
                      path);
    if (json_text(rows, ""))
        return check_host_field(value, json_text(rows, ""), tenants, error);
    json_each (element, value)
        if (!check_value(element, rows, path, tenants, error))
            return false;
    json_each_member (member, value) {
        json_object *below = json_member(rows, json_member(rows, "*") ? "*" : member.key);
        if (member.value &&
            !check_value(member.value, below, text_format(arena, "%s.%s", path, member.key),
                         tenants, error))
            return false;
    }
    return true;
}

bool spec_fields_check_tenant(json_object *spec, json_object *config, struct error *error)
{
    SCOPED_ARENA(arena);
    json_object *tenants = json_at(config, "nextcloud.tenants");

    if (!spec_size_check(spec, error) ||
        !check_value(spec, spec_fields_tree(arena), "spec", tenants, error))
        return false;
    array_each (field, fields)
        if (field->rule && !field->rule(spec, tenants, error))
            return false;
    return true;
}
