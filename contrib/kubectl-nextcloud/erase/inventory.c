/* Which places are the tenant's, and which of those are ours to erase. */
#include "contrib/kubectl-nextcloud/erase/inventory.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/pods/bucket.h"
#include "lib/kube/secret.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/object_prefix.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/placement.h"
#include "lib/model/pool/namespace.h"

#define PROVISIONED_BY "pv.kubernetes.io/provisioned-by"
#define NEXTCLOUDS_REGION "eu-west-1" /* what it takes if none is given */

struct listing {
    struct arena *arena;
    const struct surroundings *around;
    json_object *instance, *places;
    struct record record;
};

static json_object *find_part(const struct listing *listing, json_object *objects, const char *part)
{
    return json_find(objects, "metadata.name",
                     part_address(listing->arena, listing->instance, part).name);
}

/* NULL for a volume claim that is none of the instance's. */
static const char *content_of(const struct listing *listing, const char *claim_name)
{
    if (text_equal(claim_name, part_address(listing->arena, listing->instance, PART_VOLUME).name))
        return "files and configuration";
    if (text_equal(claim_name,
                   part_address(listing->arena, listing->instance, PART_POSTGRESQL).name))
        return "the database";
    return NULL;
}

static void list_volume(const struct listing *listing, json_object *volume)
{
    const char *holds = content_of(listing, json_text(volume, "spec.claimRef.name"));
    bool is_released =
        text_is_among(json_text(volume, "status.phase"), TEXTS("Released", "Failed"));
    bool is_claimed = json_find(listing->around->volume_claims, "metadata.uid",
                                json_text(volume, "spec.claimRef.uid"));
    bool goes_with_namespace = namespace_is_own(listing->around->namespace, listing->instance);

    if (!text_equal(json_text(volume, "spec.claimRef.namespace"),
                    object_namespace(listing->instance)) ||
        !(is_claimed || goes_with_namespace || (holds && is_released)))
        return;
    json_object *place = place_of_volume(listing->arena, volume, holds);
    if (!holds)
        place_mark(
            place, STATE_KEPT,
            "somebody else made its claim; if its reclaim policy keeps it, wipe it yourself");
    else if (!object_annotation(volume, PROVISIONED_BY))
        place_mark(place, STATE_KEPT,
                   "no provisioner made it, so none erases it; wipe it yourself");
    place_add(listing->places, place);
}

static void list_volumes(const struct listing *listing)
{
    const struct surroundings *around = listing->around;
    struct arena *arena = listing->arena;

    json_each (claim, around->volume_claims) {
        const char *holds = content_of(listing, object_name(claim));
        place_add(listing->places, place_of_object(arena, KIND_VOLUME_CLAIM, claim, holds));
    }
    json_each (volume, around->volumes)
        list_volume(listing, volume);
    json_each (snapshot, around->snapshots) {
        const char *content = json_text(snapshot, "status.boundVolumeSnapshotContentName");
        if (content_of(listing, json_text(snapshot, "spec.source.persistentVolumeClaimName")))
            place_add(listing->places,
                      place_kept(arena, "VolumeSnapshot", object_key(arena, snapshot),
                                 text_format(arena,
                                             "somebody else took it; delete it, and see that its "
                                             "VolumeSnapshotContent %s goes too",
                                             text_or(content, "(none yet)"))));
    }
}

/* A claim's login bears the label of an instance that lies in another namespace. */
static void list_secret(const struct listing *listing, json_object *secret)
{
    const char *claim = object_annotation(secret, ANNOTATION_CLAIM);
    const char *copies = part_address(listing->arena, listing->instance, PART_COPY("")).name;
    const char *holds = claim                                           ? "the admin's login"
                        : text_starts_with(object_name(secret), copies) ? "a copy of a Secret"
                                                                        : "a login";

    if (!claim || text_equal(claim, object_annotation(listing->instance, ANNOTATION_CLAIM)))
        place_add(listing->places, place_of_object(listing->arena, KIND_SECRET, secret, holds));
}

static void list_secrets(const struct listing *listing)
{
    struct arena *arena = listing->arena;
    struct address owner = key_split(arena, tenant_owner_of(arena, listing->instance));

    json_each (secret, listing->around->secrets)
        list_secret(listing, secret);
    if (object_annotation(listing->around->login, ANNOTATION_CLAIM))
        list_secret(listing, listing->around->login);
    json_each (config_map, listing->around->config_maps)
        place_add(listing->places, place_of_object(arena, KIND_CONFIG_MAP, config_map, "settings"));
    json_each (entry, json_at(listing->instance, "status.dependencies.secrets")) {
        const char *key = json_text(entry, "");
        if (text_equal(key_split(arena, key).namespace, owner.namespace))
            place_add(listing->places,
                      place_kept(arena, kinds[KIND_SECRET].kind, key,
                                 "a person made it; delete it if nothing else needs it"));
    }
}

/* The keys are taken along, since the copy is gone by the time that the prefix is checked. */
static void list_objects(const struct listing *listing)
{
    struct arena *arena = listing->arena;
    json_object *login = find_part(listing, listing->around->secrets, PART_COPY("s3"));
    const char *published = json_text(listing->instance, "status.objectPrefix");
    const char *prefix = text_or(
        published, object_prefix_of(arena, object_address(listing->instance), &listing->record));

    if (!login) {
        if (json_flag(json_member(listing->record.placement, "spec.s3.enabled"), "", false))
            place_add(listing->places,
                      place_unknown(arena, PLACE_OBJECTS, prefix,
                                    "the copy of the Secret of spec.s3 is missing"));
        return;
    }
    json_object *store =
        json_build(arena, "{bucket: %s, endpoint: %s, region: %s, keys: %p}",
                   secret_value(arena, login, "bucket"), secret_value(arena, login, "endpoint"),
                   text_or(secret_value(arena, login, "region"), NEXTCLOUDS_REGION),
                   json_pick(arena, login, TEXTS("data.accessKey", "data.secretKey")));
    json_object *place =
        place_of_folder(arena, PLACE_OBJECTS, store, text_copy(arena, prefix, strlen(prefix) - 1));
    if (!published && !listing->record.done.installed)
        place_mark(place, STATE_KEPT, "the instance never stored anything there");
    place_add(listing->places, place);
}

static void list_repository(const struct listing *listing, json_object *stores)
{
    struct arena *arena = listing->arena;
    json_object *settings = json_at(listing->instance, "status.desiredBackups");
    json_object *store =
        json_pick(arena, settings, TEXTS("bucket", "endpoint", "region", "secret"));
    const char *path = json_text(settings, "repository");

    if (path && json_at(store, "bucket") && json_at(store, "secret")) {
        place_add(listing->places, place_of_folder(arena, PLACE_BACKUPS, store, path));
        place_add_store(stores, store);
        return;
    }
    /* People can write a record, so what it says is shown and not acted on. */
    path = listing->record.backups.repository;
    if (!listing->record.backups.listed || !path)
        return;
    json_each (place, listing->places)
        if (place_has_kind(place, PLACE_BACKUPS) &&
            text_equal(place_path_in_bucket(arena, place), path))
            return;
    struct address owner = bucket_repository_owner(arena, path);
    if (owner.name && !tenant_names_repository(listing->around->searched, path))
        place_add(listing->places,
                  place_unknown(arena, PLACE_BACKUPS, path,
                                text_format(arena,
                                            "its bucket is not known; run erase %s -n %s with "
                                            "--bucket and --secret",
                                            owner.name, owner.namespace)));
}

static void list_foreign_storage(const struct listing *listing)
{
    static const struct {
        const char *key, *kind;
    } foreign[] = {
        {PLACE_DATABASE, "Database"},
        {"spec.helm.values.externalDatabase.host", "Database"},
        {"spec.helm.values.persistence.existingClaim", "PersistentVolumeClaim"},
        {"spec.helm.values.persistence.nextcloudData", "PersistentVolumeClaim"},
        {"spec.helm.values.persistence.hostPath", "HostPath"},
        {"spec.helm.values.nextcloud.objectStore.s3.bucket", PLACE_OBJECTS},
        {"spec.helm.values.nextcloud.objectStore.swift.container", PLACE_OBJECTS},
    };
    struct arena *arena = listing->arena;
    json_object *redis = find_part(listing, listing->around->secrets, PART_COPY("redis"));
    json_object *source = json_at(listing->instance, "spec.restoreFrom");

    array_each (row, foreign) {
        json_object *value = json_member(listing->record.placement, row->key);
        const char *why = text_starts_with(row->key, "spec.")
                              ? text_format(arena, "%s names it; erase it yourself", row->key)
                              : "the operator does not manage it; drop it yourself";
        if (value)
            place_add(listing->places,
                      place_kept(arena, row->kind,
                                 text_or(json_text(value, ""), json_print(arena, value)), why));
    }
    if (redis)
        place_add(listing->places,
                  place_kept(arena, "Redis", text_or(secret_value(arena, redis, "address"), "?"),
                             "the operator does not manage it; empty it yourself"));
    if (source)
        place_add(listing->places,
                  place_kept(arena, "Source",
                             text_or(json_text(source, "nextcloud"),
                                     text_or(json_text(source, "repository"), "an import")),
                             "its data came from there; that Nextcloud's volumes, database and "
                             "objects are not listed here"));
}

void inventory_of_instance(struct arena *arena, const struct surroundings *around,
                           json_object *places, json_object *stores)
{
    struct listing listing = {arena, around, around->instance, places};
    json_object *record = find_part(&listing, around->config_maps, PART_RECORD);
    struct error error;

    if (object_uid(around->instance))
        place_add(places, place_of_object(arena, KIND_INSTANCE, around->instance, "its spec"));
    if (namespace_is_own(around->namespace, around->instance))
        place_add(places,
                  place_of_object(arena, KIND_NAMESPACE, around->namespace, "all that lies in it"));
    if (!record_parse(arena, record, &listing.record, &error))
        place_add(places, place_unknown(arena, "Storage", "outside the cluster", error.text));
    list_volumes(&listing);
    list_objects(&listing);
    list_repository(&listing, stores);
    list_secrets(&listing);
    list_foreign_storage(&listing);
}

static bool ran_for(struct arena *arena, const struct tenant *tenant, json_object *command)
{
    const char *ran_in = key_join(arena, json_text(command, "status.instanceRef.namespace"),
                                  json_text(command, "status.instanceRef.name"));
    const char *target = key_join(
        arena, object_namespace(command),
        text_or(json_text(command, "spec.targetRef.name"), json_text(command, "spec.target.name")));

    json_each (instance, tenant->instances)
        if (text_equal(object_key(arena, instance), ran_in))
            return true;
    /* Its instance may be long gone, or it may have had none yet. */
    json_each (other, tenant->others)
        if (text_equal(object_key(arena, other), ran_in) ||
            text_equal(object_key(arena, other), target))
            return false;
    return text_equal(target, key_join(arena, tenant->address.namespace, tenant->address.name));
}

static bool is_copy(struct arena *arena, const struct tenant *tenant, json_object *other)
{
    struct address address = tenant->address;
    struct address owner = key_split(arena, tenant_owner_of(arena, other));

    return text_equal(owner.namespace, address.namespace) &&
           (text_equal(json_text(other, "spec.restoreFrom.nextcloud"), address.name) ||
            tenant_names_repository(key_join(arena, address.namespace, address.name),
                                    json_text(other, "spec.restoreFrom.repository")));
}

void inventory_of_tenant(struct arena *arena, const struct tenant *tenant, json_object *commands,
                         json_object *places)
{
    if (tenant->claim)
        place_add(places, place_of_object(arena, KIND_CLAIM, tenant->claim, "its spec"));
    json_each (command, commands)
        if (ran_for(arena, tenant, command))
            place_add(places, place_of_object(arena, KIND_COMMAND, command, "the output of occ"));
    json_each (instance, tenant->instances) {
        const char *key = tenant_owner_of(arena, instance);
        struct address owner = key_split(arena, key);
        if (json_at(instance, "status.desiredBackups") && owner.namespace &&
            !text_equal(key, key_join(arena, tenant->address.namespace, tenant->address.name)))
            place_add(places,
                      place_kept(arena, PLACE_BACKUPS, text_format(arena, "%s-*", key),
                                 text_format(arena, "older repositories go with erase nc/%s -n %s",
                                             owner.name, owner.namespace)));
    }
    json_each (other, tenant->others)
        if (is_copy(arena, tenant, other))
            place_add(places, place_kept(arena, "Copy", tenant_owner_of(arena, other),
                                         "it is a Nextcloud of its own; erase it by its name"));
}

void inventory_of_backups(struct arena *arena, const struct tenant *tenant, json_object *store,
                          json_object *paths, json_object *places)
{
    const char *key = key_join(arena, tenant->address.namespace, tenant->address.name);

    json_each (entry, paths) {
        const char *path = json_text(entry, "");
        if (!tenant_names_repository(key, path))
            continue;
        const char *why = tenant_spares_repository(arena, tenant, path);
        json_object *place = place_of_folder(arena, PLACE_BACKUPS, store, path);
        /* The reason to keep it may have gone with the instance. */
        if (!place_is(place_find(places, place), STATE_KEPT))
            place_add(places, place_mark(place, why ? STATE_KEPT : STATE_PENDING, why));
    }
}

void inventory_of_strays(struct arena *arena, const struct tenant *tenant, json_object *volumes,
                         json_object *places)
{
    json_each (volume, volumes) {
        const char *claim = json_text(volume, "spec.claimRef.name");
        const char *namespace = json_text(volume, "spec.claimRef.namespace");
        if (!text_equal(json_text(volume, "status.phase"), "Released") || !namespace ||
            !text_matches(claim,
                          "^nc-[a-z]+-[a-z]+-[a-z0-9]+-(" PART_VOLUME "|" PART_POSTGRESQL ")$") ||
            json_find(places, "uid", object_uid(volume)))
            continue;
        const char *instance = text_copy(arena, claim, (size_t)(strrchr(claim, '-') - claim));
        if (!json_find(tenant->others, "metadata.name", instance))
            place_add(places, place_kept(arena, PLACE_VOLUME, object_name(volume),
                                         text_format(arena,
                                                     "nothing says whose it was; if it was this "
                                                     "tenant's, erase nci/%s -n %s",
                                                     instance, namespace)));
    }
}

void inventory_of_forgotten(struct arena *arena, const char *key, json_object *stores,
                            json_object *places)
{
    if (json_find(places, "kind", kinds[KIND_CLAIM].kind) ||
        json_find(places, "kind", kinds[KIND_INSTANCE].kind) ||
        json_find(places, "kind", kinds[KIND_CONFIG_MAP].kind))
        return;
    if (json_count(stores) == 0)
        place_add(
            places,
            place_unknown(
                arena, PLACE_BACKUPS, text_format(arena, "%s-*", key),
                "no bucket is known; run erase with the tenant's name, --bucket and --secret"));
    place_add(places, place_kept(arena, PLACE_OBJECTS, "*",
                                 "nothing says any more whether it had files in S3; if so, delete "
                                 "its instance's prefix"));
}
