/* Keeping data where it is. */
#include "lib/model/instance/placement.h"

#include <string.h>

#include "lib/model/api/names.h"
#include "lib/model/instance/helm_values/values_tidy.h"

#define IN_VALUES "spec.helm.values."

/* The chart's own ways of pointing Nextcloud at other storage. */
static const char *const storage_values[] = {
    "persistence.existingClaim",
    "persistence.hostPath",
    "persistence.subPath",
    "persistence.nextcloudData",
    "nextcloud.datadir",
    "nextcloud.persistence.subPath",
    "nextcloud.objectStore.s3.enabled",
    "nextcloud.objectStore.s3.host",
    "nextcloud.objectStore.s3.bucket",
    "nextcloud.objectStore.s3.prefix",
    "nextcloud.objectStore.swift.enabled",
    "nextcloud.objectStore.swift.url",
    "nextcloud.objectStore.swift.container",
    "internalDatabase",
    "externalDatabase.enabled",
    "externalDatabase.type",
    "externalDatabase.host",
    "externalDatabase.database",
    "externalDatabase.existingSecret",
    "postgresql.enabled",
    "mariadb.enabled",
};

static const char *location(struct arena *arena, json_object *values, const char *name)
{
    if (!values)
        return NULL;
    return text_format(arena, "%s/%s", text_or(json_text(values, "address"), ""),
                       json_text(values, name));
}

const char *placement_bucket(struct arena *arena, json_object *login)
{
    return location(arena, login, "bucket");
}

bool placement_has_database(json_object *placement, json_object *login)
{
    SCOPED_ARENA(arena);

    return text_equal(json_text(json_member(placement, PLACE_DATABASE), ""),
                      location(arena, login, "name"));
}

static json_object *describe(struct arena *arena, json_object *spec, json_object *credentials,
                             const char *access_mode)
{
    json_object *placement = json_build(
        arena,
        "{spec.database.type: %p, spec.database.managed: %p, spec.s3.enabled: %p,"
        " spec.persistence.enabled: %p, spec.persistence.storageClass: %p, %s: %s, %s: %s, %s: %s}",
        json_at(spec, "database.type"), json_at(spec, "database.managed"),
        json_at(spec, "s3.enabled"), json_at(spec, "persistence.enabled"),
        json_at(spec, "persistence.storageClass"), PLACE_ACCESS_MODE, access_mode, PLACE_DATABASE,
        location(arena, json_at(credentials, "database"), "name"), PLACE_BUCKET,
        placement_bucket(arena, json_at(credentials, "s3")));

    if (json_flag(spec, "database.managed", false))
        json_put(placement, "spec.database.postgres.storage.storageClass",
                 json_at(spec, "database.postgres.storage.storageClass"));
    array_each (path, storage_values)
        json_put(placement, text_format(arena, IN_VALUES "%s", *path),
                 json_at(json_at(spec, "helm.values"), *path));
    return placement;
}

/* These have placed nothing. Our own Secret has the database's address, unless they name theirs. */
static void drop_idle(json_object *values, const char *database)
{
    static const char *const stores[] = {"nextcloud.objectStore.s3", "nextcloud.objectStore.swift",
                                         "persistence.nextcloudData", "postgresql", "mariadb"};
    json_object *external = json_at(values, "externalDatabase");
    bool is_external =
        text_equal(database, "sqlite")
            ? !json_flag(values, "internalDatabase.enabled", true)
            : json_at(external, "existingSecret.secretName") ||
                  !text_equal(text_or(json_text(external, "type"), database), database);

    array_each (store, stores)
        if (!json_flag(json_at(values, *store), "enabled", false))
            json_set(values, *store, NULL);
    if (!is_external)
        json_put(values, "externalDatabase", NULL);
}

/* A recorded placement may have values just as they were pasted, and those are free to go. */
static json_object *essence(struct arena *arena, json_object *placement)
{
    const char *database = json_text(json_member(placement, "spec.database.type"), "");
    json_object *spec = json_build(arena, "{database: {type: %s}, helm: {values: {}}}", database);
    json_object *values = json_at(spec, "helm.values"), *kept = json_copy(arena, placement);

    json_each_member (place, placement)
        if (text_starts_with(place.key, IN_VALUES))
            json_set(values, place.key + strlen(IN_VALUES), place.value);
    values_tidy(arena, spec);
    drop_idle(values, database);
    array_each (path, storage_values)
        json_put(kept, text_format(arena, IN_VALUES "%s", *path), json_at(values, *path));
    if (text_equal(json_text(json_member(kept, "spec.persistence.storageClass"), ""), ""))
        json_put(kept, "spec.persistence.storageClass", NULL);
    return kept;
}

static const char *shown(struct arena *arena, json_object *value)
{
    return value ? json_print(arena, value) : "unset";
}

json_object *placement_decide(struct arena *arena, json_object *effective, json_object *credentials,
                              json_object *recorded, struct error *error)
{
    bool shared = json_integer(effective, "replicas", 1) > 1;
    const char *access_mode =
        text_or(json_text(effective, "persistence.accessMode"),
                text_or(json_text(json_member(recorded, PLACE_ACCESS_MODE), ""),
                        shared ? "ReadWriteMany" : "ReadWriteOnce"));
    json_object *placement = describe(arena, effective, credentials, access_mode);
    json_object *changes =
        recorded ? json_diff(arena, essence(arena, recorded), essence(arena, placement)) : NULL;

    json_each_member (change, changes) {
        error_set(error, REASON_DATA_WOULD_MOVE,
                  "%s was %s at the install and is now %s, which would leave the data behind; "
                  "change it back",
                  change.key, shown(arena, json_member(recorded, change.key)),
                  shown(arena, json_member(placement, change.key)));
        return NULL;
    }
    if (shared && !text_equal(access_mode, "ReadWriteMany")) {
        error_set(error, REASON_INVALID_SPEC,
                  "spec.replicas above 1 needs a ReadWriteMany volume, and this one is %s; use 1",
                  access_mode);
        return NULL;
    }
    return recorded ? json_copy(arena, recorded) : placement;
}

bool placement_has_own_volume(json_object *placement)
{
    return json_flag(json_member(placement, "spec.persistence.enabled"), "", true) &&
           !json_member(placement, "spec.helm.values.persistence.existingClaim");
}

bool placement_volume_is_bound(json_object *volume_claim)
{
    return *text_or(json_text(volume_claim, "spec.volumeName"), "");
}

static bool is_about_the_volume(const char *key)
{
    return text_matches(key, "\\.persistence\\.|\\.datadir$");
}

json_object *placement_correct(struct arena *arena, json_object *effective,
                               json_object *credentials, const struct placement_facts *facts,
                               struct error *error)
{
    json_object *recorded = facts->recorded;
    bool pods_need_the_claim = placement_has_own_volume(recorded) &&
                               !json_member(recorded, "spec.helm.values.persistence.hostPath");

    if (!placement_volume_is_bound(facts->volume_claim) &&
        (facts->never_had_pods || pods_need_the_claim))
        return placement_decide(arena, effective, credentials, NULL, error);
    if (!facts->never_had_pods && !facts->install_failed)
        return placement_decide(arena, effective, credentials, recorded, error);

    /* A volume that exists may hold what a person has put there, so it alone stands. */
    json_object *standing = describe(arena, effective, credentials, NULL);
    json_each_member (change, json_diff(arena, recorded, standing))
        if (is_about_the_volume(change.key))
            json_put(standing, change.key, json_member(recorded, change.key));
    return placement_decide(arena, effective, credentials, standing, error);
}

/* No name has an underscore, so this is never another instance's. */
const char *placement_object_prefix(struct arena *arena, struct address instance,
                                    const struct origin *origin)
{
    if (origin->renames_prefix && text_matches(origin->id, "^[a-z0-9]+$"))
        return text_format(arena, "%s/%s_%s/", instance.namespace, instance.name, origin->id);
    return text_format(arena, "%s/%s/", instance.namespace, instance.name);
}
