/* Making and ending instances, and their namespaces. */
#include "workers/pool/fleet.h"

#include "lib/base/clock.h"
#include "lib/base/json_tree.h"
#include "lib/config/config.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/version.h"
#include "lib/model/pool/binding.h"
#include "lib/model/pool/spares.h"
#include "workers/pool/overrides.h"
#include "workers/status.h"

json_object *fleet_profile(struct job *job, json_object *spec)
{
    return store_cached(job, KIND_PROFILE, (struct address){.name = spec_profile_name(spec)});
}

json_object *fleet_version_map(struct job *job)
{
    return store_cached(job, KIND_VERSION_MAP, (struct address){.name = VERSION_MAP});
}

static bool confirm(struct job *job, enum kind kind, const char *name, json_object *cached)
{
    json_object *all = store_list_metadata(job, kind, NULL, "");
    json_object *live = json_find(all, "metadata.name", name);

    return all && (json_equal(json_at(live, "metadata.resourceVersion"),
                              json_at(cached, "metadata.resourceVersion")) ||
                   job_lost_race(job));
}

bool fleet_confirm_profile(struct job *job, json_object *spec, json_object *profile)
{
    return confirm(job, KIND_PROFILE, spec_profile_name(spec), profile);
}

bool fleet_confirm_defaults(struct job *job, json_object *spec)
{
    json_object *profile = fleet_profile(job, spec), *map = fleet_version_map(job);

    if (!fleet_confirm_profile(job, spec, profile) ||
        !confirm(job, KIND_VERSION_MAP, VERSION_MAP, map))
        return false;
    /* One of them may have gone since a pool or claim made the instance. */
    return !object_annotation(job->object, ANNOTATION_TEMPLATE) ||
           (overrides_check_profile(job, spec, profile, &job->error) &&
            overrides_check_version_map(job, map, &job->error));
}

bool fleet_check_size(struct job *job, json_object *instance, json_object *effective)
{
    struct address address = part_address(job->arena, instance, PART_RECORD);
    json_object *record;

    return spec_check_growth(effective, NULL, &job->error) ||
           (store_read(job, KIND_CONFIG_MAP, address, LIVE_FULL, &record) &&
            spec_check_growth(effective, record, &job->error));
}

json_object *fleet_resolve_for_spare(struct job *job, json_object *spec, json_object *profile,
                                     struct error *error)
{
    if (!overrides_check_profile(job, spec, profile, error))
        return NULL;
    json_object *effective = spec_resolve(job->arena, spec, profile, error);
    return effective && spec_check_growth(effective, NULL, error) ? effective : NULL;
}

json_object *fleet_resolve_new(struct job *job, json_object *spec, json_object *profile,
                               struct error *error)
{
    json_object *effective = fleet_resolve_for_spare(job, spec, profile, error);
    json_object *map = fleet_version_map(job);
    bool possible = effective && spec_check_own_database(spec, effective, error) &&
                    placement_decide(job->arena, effective, NULL, NULL, error) &&
                    overrides_check_version_map(job, map, error) &&
                    version_pin(job->arena, NULL, json_text(effective, "version"), map, error);

    return possible ? effective : NULL;
}

static json_object *record_of(struct job *job, json_object *spare)
{
    return store_cached(job, KIND_CONFIG_MAP, part_address(job->arena, spare, PART_RECORD));
}

bool fleet_spare_was_used(struct job *job, json_object *spare)
{
    return spare_may_hold_data(spare, record_of(job, spare));
}

static bool need_not_shrink(struct job *job, json_object *spare, const char *part, const char *size)
{
    json_object *volume =
        store_cached(job, KIND_VOLUME_CLAIM, part_address(job->arena, spare, part));

    return !volume || quantity_bytes(json_text(volume, "spec.resources.requests.storage")) <=
                          quantity_bytes(size);
}

/* A spare's spec may mean something else than at its install, since its profile can change. */
static bool data_fits(struct job *job, json_object *spare, json_object *effective)
{
    json_object *recorded = record_get(job->arena, record_of(job, spare), "placement");
    struct error does_not_fit;

    json_put(recorded, PLACE_BUCKET, NULL); /* only the Secret can tell */
    return placement_decide(job->arena, effective, NULL, recorded, &does_not_fit) &&
           need_not_shrink(job, spare, PART_VOLUME, json_spelling(effective, "persistence.size")) &&
           need_not_shrink(job, spare, PART_POSTGRESQL,
                           json_spelling(effective, "database.postgres.storage.size"));
}

bool fleet_spare_fits(struct job *job, json_object *spare, json_object *effective)
{
    struct error does_not_fit;
    json_object *spec = json_at(spare, "spec");
    json_object *present = spec_resolve(job->arena, spec, fleet_profile(job, spec), &does_not_fit);

    return present &&
           spare_can_become(present, json_text(spare, "status.desired.version"), effective,
                            fleet_version_map(job)) &&
           data_fits(job, spare, effective);
}

void fleet_warn_of_reserved_app(struct job *job, json_object *spec)
{
    if (apps_name_reserved(spec) &&
        json_integer(job->object, "status.observedGeneration", 0) != object_generation(job->object))
        status_announce(job, "Warning", REASON_RESERVED_APP,
                        APP_OIDC " under spec.apps is left out; use spec.oidc for it");
}

bool fleet_read_namespace(struct job *job, json_object *instance, enum freshness freshness,
                          json_object **namespace_r)
{
    return store_read(job, KIND_NAMESPACE, (struct address){.name = object_namespace(instance)},
                      freshness, namespace_r);
}

bool fleet_is_genuine(struct job *job, json_object *instance, bool *genuine_r)
{
    json_object *namespace;

    if (!fleet_read_namespace(job, instance, CACHE_OR_LIVE, &namespace))
        return false;
    /* The cache may not have seen a shared namespace get its mark. */
    if (!namespace_vouches_for(namespace, instance) &&
        !fleet_read_namespace(job, instance, LIVE, &namespace))
        return false;
    /* A shared namespace may also hold what people made, and they can copy labels. */
    *genuine_r = object_annotation(instance, ANNOTATION_TEMPLATE) &&
                 namespace_vouches_for(namespace, instance) && !object_is_terminating(namespace);
    return true;
}

bool fleet_collect_spare(struct job *job, json_object *instance, void *spares)
{
    bool genuine = false;

    if (instance_is_spare(instance) && !fleet_is_genuine(job, instance, &genuine))
        return false;
    if (genuine)
        json_append(spares, instance);
    return true;
}

static json_object *marked(struct arena *arena, json_object *namespace, json_object *instance,
                           bool shared)
{
    json_object *edited = json_copy(arena, namespace);
    const char *pool = object_label(instance, LABEL_POOL);

    object_set_label(edited, LABEL_MANAGED, "true");
    if (shared) {
        object_set_label(edited, text_format(arena, LABEL_SHARED_BY "%s", pool), "true");
        return edited;
    }
    object_set_label(edited, LABEL_POOL, pool);
    object_set_annotation(edited, ANNOTATION_INSTANCE, object_key(arena, instance));
    object_set_annotation(edited, ANNOTATION_CLAIM_UID,
                          object_annotation(instance, ANNOTATION_CLAIM_UID));
    return edited;
}

/* Made for this instance, and for the same claim if it is a fresh one. */
static bool was_made_for(json_object *namespace, json_object *instance)
{
    return namespace_is_own(namespace, instance) &&
           text_equal(text_or(object_annotation(namespace, ANNOTATION_CLAIM_UID), ""),
                      text_or(object_annotation(instance, ANNOTATION_CLAIM_UID), ""));
}

static bool provide_namespace(struct job *job, json_object *instance, bool shared, bool *usable_r)
{
    struct arena *arena = job->arena;
    struct address address = {.name = object_namespace(instance)};
    json_object *namespace;

    if (!fleet_read_namespace(job, instance, LIVE, &namespace))
        return false;
    if (!namespace) {
        json_object *wanted =
            marked(arena, kind_new_object(arena, KIND_NAMESPACE, address), instance, shared);
        if (!store_create(job, KIND_NAMESPACE, wanted, &namespace))
            return false;
        if (!namespace)
            return job_lost_race(job);
    }
    if (!shared) {
        *usable_r = was_made_for(namespace, instance) && !object_is_terminating(namespace);
        return true;
    }
    if (object_annotation(namespace, ANNOTATION_INSTANCE))
        return refuse(&job->error, REASON_NAME_IN_USE,
                      "spec.instanceNamespacePattern names %s, which belongs to one instance and "
                      "goes when that does; name another namespace",
                      address.name);
    *usable_r = true;
    return store_update(job, KIND_NAMESPACE, &namespace, marked(arena, namespace, instance, true));
}

bool fleet_create(struct job *job, json_object *instance, bool shared_namespace,
                  json_object **created_r)
{
    bool usable = false;

    *created_r = NULL;
    return provide_namespace(job, instance, shared_namespace, &usable) &&
           (!usable || store_create(job, KIND_INSTANCE, instance, created_r));
}

bool fleet_find_unused_namespace(struct job *job, json_object *instance, json_object **namespace_r)
{
    json_object *namespace, *existing, *record;

    *namespace_r = NULL;
    if (!fleet_read_namespace(job, instance, LIVE, &namespace))
        return false;
    if (!was_made_for(namespace, instance) || object_is_terminating(namespace))
        return true;
    if (!store_read(job, KIND_INSTANCE, object_address(instance), LIVE, &existing) ||
        !store_read(job, KIND_CONFIG_MAP, part_address(job->arena, instance, PART_RECORD), LIVE,
                    &record))
        return false;
    /* A record means that there was an instance, and so may be data. */
    *namespace_r = existing || record ? NULL : namespace;
    return true;
}

bool fleet_retain_for_grace(struct job *job, json_object **instance)
{
    time_t end = time(NULL) + (time_t)config_seconds(job->config, "nextcloud.deletionGrace") + 1;
    time_t present_end;

    if (instance_grace_ends(*instance, &present_end) && present_end > end)
        return true;
    return store_update(
        job, KIND_INSTANCE, instance,
        instance_retained(job->arena, *instance, timestamp_format(job->arena, end)));
}

bool fleet_erase(struct job *job, json_object *instance)
{
    json_object *edited = json_copy(job->arena, instance);

    object_set_annotation(edited, ANNOTATION_ERASE, "true");
    return store_update(job, KIND_INSTANCE, &instance, edited) &&
           store_delete(job, KIND_INSTANCE, instance);
}

bool fleet_is_uninstalling(struct job *job, bool *uninstalling_r)
{
    struct arena *arena = job->arena;

    *uninstalling_r = false;
    array_each (kind, kinds) {
        if (!text_equal(kind->api_version, API_VERSION))
            continue;
        /* As a list of one, which spares us the schema. */
        const char *path =
            text_format(arena, "%s?fieldSelector=metadata.name%%3D%s." API_GROUP,
                        kind_path(arena, KIND_CRD, (struct address){0}), kind->resource);
        json_object *list =
            kube_request(arena, job->kube, KUBE_LIST_METADATA, path, NULL, &job->error);
        if (!list)
            return fail_within(&job->error, "cannot read the CRD of %s", kind->kind);
        json_object *definition = json_element(json_at(list, "items"), 0);
        *uninstalling_r |= !definition || object_is_terminating(definition);
    }
    return true;
}
