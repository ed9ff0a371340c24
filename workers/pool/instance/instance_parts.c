/* An instance's volumes, servers and start script. */
#include <string.h>

#include "lib/kube/quantity.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/layers.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/record.h"
#include "workers/pool/instance/instance.h"

#define RESIZE_RETRY_SECONDS 60.0

static bool resize_volume(struct pass *pass, json_object *volume, const char *field)
{
    struct job *job = pass->job;
    const char *size = json_spelling(pass->effective, field);
    const char *present = json_text(volume, "spec.resources.requests.storage");

    if (layers_left_over(record_get(pass->arena, pass->record, "layers"), field))
        return true;
    if (quantity_bytes(size) < quantity_bytes(present))
        return refuse(&job->error, REASON_VOLUME_RESIZE_REFUSED,
                      "spec.%s is %s, and a volume cannot shrink; set it to %s or more", field,
                      size, present);
    if (quantity_bytes(size) == quantity_bytes(present))
        return true;

    json_object *edited = json_copy(pass->arena, volume);
    json_set(edited, "spec.resources.requests.storage", json_string(pass->arena, size));
    if (store_update(job, KIND_VOLUME_CLAIM, &volume, edited))
        return true;
    if (job->error.http_status != HTTP_FORBIDDEN && job->error.http_status != HTTP_INVALID)
        return false;
    job_again_after(job, RESIZE_RETRY_SECONDS);
    return refuse(
        &job->error, REASON_VOLUME_RESIZE_REFUSED,
        "spec.%s cannot grow to %s; set it back to %s, or let the storage class expand (%s)", field,
        size, present, job->error.text);
}

static bool provide_volume(struct pass *pass, const char *part, const char *size_field,
                           const char *access_mode, bool may_create)
{
    json_object *volume;

    if (!pass_read_part(pass, KIND_VOLUME_CLAIM, part, &volume))
        return false;
    if (volume)
        return object_is_terminating(volume) || resize_volume(pass, volume, size_field);
    if (pass->installed)
        return refuse(&pass->job->error, REASON_VOLUME_LOST,
                      "the volume claim %s is gone; restore it from a backup",
                      part_address(pass->arena, pass->instance, part).name);
    return !may_create ||
           store_create(pass->job, KIND_VOLUME_CLAIM,
                        part_volume_claim(pass->arena, pass->instance, part,
                                          json_spelling(pass->effective, size_field),
                                          json_text(pass->effective, "persistence.storageClass"),
                                          access_mode),
                        &volume);
}

/* A suspension may be waiting for its turn, and then Nextcloud has requests to finish. */
static bool has_pods(struct pass *pass)
{
    json_object *deployment =
        store_cached(pass->job, KIND_DEPLOYMENT, object_address(pass->instance));

    return json_integer(deployment, "spec.replicas", 0) > 0 ||
           json_integer(deployment, "status.replicas", 0) > 0;
}

static bool provide_server(struct pass *pass, const char *part)
{
    struct arena *arena = pass->arena;
    bool needed = json_integer(pass->effective, "replicas", 1) > 0;
    const char *image = json_text(record_get(arena, pass->record, "images"), part);
    json_object *server = part_server(arena, pass->instance, part, image, needed || has_pods(pass));
    json_object *seen = store_cached(pass->job, KIND_STATEFUL_SET, object_address(server));

    pass->servers_ready &= !needed || json_integer(seen, "status.readyReplicas", 0) > 0;
    return store_ensure(pass->job, KIND_SERVICE,
                        part_server_service(arena, pass->instance, part)) &&
           store_ensure(pass->job, KIND_STATEFUL_SET, server);
}

static bool remove_server(struct pass *pass, const char *part)
{
    static const enum kind of_a_server[] = {KIND_STATEFUL_SET, KIND_SERVICE};

    array_each (kind, of_a_server) {
        json_object *found =
            store_cached(pass->job, *kind, part_address(pass->arena, pass->instance, part));
        if (text_equal(object_label(found, LABEL_INSTANCE), object_name(pass->instance)) &&
            !store_delete(pass->job, *kind, found))
            return false;
    }
    return true;
}

/* After a correction, a pod of the earlier release must not get a volume and install itself. */
static bool only_wanted_pods_can_start(struct pass *pass)
{
    json_object *deployment =
        store_cached(pass->job, KIND_DEPLOYMENT, object_address(pass->instance));

    return pass_never_had_pods(pass) ||
           text_equal(object_annotation(deployment, ANNOTATION_DIGEST), plan_release_digest(pass));
}

bool parts_provide(struct pass *pass)
{
    pass->servers_ready = true;
    if (placement_has_own_volume(pass->placement) &&
        !provide_volume(pass, PART_VOLUME, "persistence.size",
                        json_text(json_member(pass->placement, PLACE_ACCESS_MODE), ""),
                        pass->installed || only_wanted_pods_can_start(pass)))
        return false;
    if (json_flag(pass->effective, "database.managed", false) &&
        !(provide_volume(pass, PART_POSTGRESQL, "database.postgres.storage.size", "ReadWriteOnce",
                         true) &&
          provide_server(pass, PART_POSTGRESQL)))
        return false;
    return !pass_has_managed_redis(pass) || provide_server(pass, PART_REDIS);
}

bool parts_provide_start_script(struct pass *pass)
{
    return store_ensure(
        pass->job, KIND_CONFIG_MAP,
        part_start_script(pass->arena, pass->instance, pass->effective, pass->record));
}

bool parts_prune(struct pass *pass)
{
    const char *prefix = part_address(pass->arena, pass->instance, PART_COPY("")).name;

    json_each (secret, store_linked(pass->job, KIND_SECRET, LINK_INSTANCE,
                                    object_key(pass->arena, pass->instance)))
        if (text_starts_with(object_name(secret), prefix) &&
            !json_member(pass->credentials, object_name(secret) + strlen(prefix)) &&
            !store_delete(pass->job, KIND_SECRET, secret))
            return false;
    return (pass_has_managed_redis(pass) || remove_server(pass, PART_REDIS)) &&
           (json_flag(pass->effective, "database.managed", false) ||
            remove_server(pass, PART_POSTGRESQL));
}
