/* An instance's locks, volumes, servers and Ingress. */
#include <string.h>

#include "lib/model/apps.h"
#include "lib/model/names.h"
#include "lib/model/parts.h"
#include "lib/model/placement.h"
#include "lib/model/record.h"
#include "lib/model/spec.h"
#include "workers/pool/instance.h"
#include "workers/pool/locks.h"

#define RESIZE_RETRY_SECONDS 60.0

static const char *without_suffix(struct arena *arena, const char *text, const char *suffix)
{
    size_t length = strlen(text), cut = strlen(suffix);
    return length > cut && text_equal(text + length - cut, suffix)
               ? text_copy(arena, text, length - cut)
               : text;
}

/* One spelling for the several names that a Service has. NULL unless the database is external. */
static const char *database_identity(struct pass *pass)
{
    static const char *const suffixes[] = {".", ".cluster.local", ".svc"};
    json_object *database = json_at(pass->credentials, "database");
    const char *host = json_text(database, "serverHost");

    if (!host)
        return NULL;
    array_each (suffix, suffixes)
        host = without_suffix(pass->arena, host, *suffix);
    if (!strpbrk(host, ".:"))
        host = text_format(pass->arena, "%s.%s", host, object_namespace(pass->instance));
    return text_format(pass->arena, "%s:%s/%s", host, json_text(database, "serverPort"),
                       json_text(database, "name"));
}

/* The refusal names the lock and not its holder, since tenants read it. */
static bool take_lock(struct pass *pass, const char *type, const char *subject,
                      enum freshness freshness, const char *field, const char *reason)
{
    bool held;

    if (!subject)
        return true;
    if (!lock_take(pass->job, type, subject, freshness, &held))
        return false;
    if (held)
        return true;
    struct address lock = lock_address(pass->job, type, subject);
    pass_depend_on(pass, "locks", lock);
    return refuse(&pass->job->error, reason,
                  "%s: the %s %s belongs to another instance, which the ConfigMap %s/%s names; use "
                  "another",
                  field, type, subject, lock.namespace, lock.name);
}

/* Until it is installed, Nextcloud offers its setup page to anybody under any name. */
static json_object *wanted_ingress(struct pass *pass, json_object *spec)
{
    bool open = json_text(spec, "ingress.host") && pass->installed &&
                !condition_has_reason(object_condition(pass->instance, "Configured"),
                                      REASON_INSTALL_INTERRUPTED);
    return open ? part_ingress(pass->arena, pass->instance, spec) : NULL;
}

/*
 * An Ingress must never name a host without holding its lock. The cache learns of the two apart, so
 * it is believed only if there is nothing to do about either. A NULL spec has no host.
 */
static bool host_looks_settled(struct pass *pass, json_object *spec)
{
    struct job *job = pass->job;
    const char *host = json_text(spec, "ingress.host");
    json_object *ingress = wanted_ingress(pass, spec), *locks = locks_held(job, LOCK_HOST);

    return text_equal(text_or(json_text(pass->status, "url"), ""),
                      text_or(spec_url(pass->arena, spec), "")) &&
           json_count(locks) == (host ? 1 : 0) &&
           (!host || json_find(locks, "data.subject", host)) &&
           (ingress ? store_shows(job, KIND_INGRESS, ingress)
                    : !store_cached(job, KIND_INGRESS, object_address(pass->instance)));
}

bool parts_lock(struct pass *pass)
{
    const char *database = database_identity(pass);

    pass->host_settled = host_looks_settled(pass, pass->effective);
    return take_lock(pass, LOCK_HOST, json_text(pass->effective, "ingress.host"),
                     pass->host_settled ? CACHED : LIVE, "spec.ingress.host", "HostTaken") &&
           take_lock(pass, LOCK_DATABASE, database, pass->record ? CACHED : LIVE,
                     "spec.database.credentialsSecret", "DatabaseTaken") &&
           locks_free(pass->job, LOCK_DATABASE, database);
}

static bool resize_volume(struct pass *pass, json_object *volume, const char *field)
{
    struct job *job = pass->job;
    const char *size = json_spelling(pass->effective, field);
    const char *present = json_text(volume, "spec.resources.requests.storage");

    if (quantity_bytes(size) < quantity_bytes(present))
        return refuse(&job->error, REASON_VOLUME_RESIZE,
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
        &job->error, REASON_VOLUME_RESIZE,
        "spec.%s cannot grow to %s; set it back to %s, or let the storage class expand (%s)", field,
        size, present, job->error.text);
}

static bool provide_volume(struct pass *pass, const char *part, const char *size_field,
                           const char *access_mode)
{
    json_object *volume;

    if (!pass_read_part(pass, KIND_VOLUME_CLAIM, part, &volume))
        return false;
    if (volume)
        return resize_volume(pass, volume, size_field);
    if (pass->installed)
        return refuse(&pass->job->error, "VolumeLost",
                      "the volume claim %s is gone; restore it from a backup",
                      part_address(pass->arena, pass->instance, part).name);
    return store_create(pass->job, KIND_VOLUME_CLAIM,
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

static bool remove_if_own(struct pass *pass, enum kind kind, json_object *found)
{
    return !text_equal(object_label(found, LABEL_INSTANCE), object_name(pass->instance)) ||
           store_delete(pass->job, kind, found);
}

static bool remove_part(struct pass *pass, enum kind kind, const char *part)
{
    return remove_if_own(
        pass, kind, store_cached(pass->job, kind, part_address(pass->arena, pass->instance, part)));
}

static bool provide_start_script(struct pass *pass)
{
    struct arena *arena = pass->arena;
    json_object *apps = apps_with_oidc(arena, apps_declared(arena, pass->effective),
                                       json_at(pass->effective, "oidc"));

    return store_ensure(pass->job, KIND_RECORD, part_start_script(arena, pass->instance, apps));
}

bool parts_provide(struct pass *pass)
{
    json_object *spec = pass->effective;
    bool own_volume = json_flag(spec, "persistence.enabled", true) &&
                      !json_at(spec, "helm.values.persistence.existingClaim");

    pass->servers_ready = true;
    if (own_volume &&
        !provide_volume(pass, PART_VOLUME, "persistence.size",
                        json_text(json_member(pass->placement, PLACE_ACCESS_MODE), "")))
        return false;
    if (json_flag(spec, "database.managed", false) &&
        !(provide_volume(pass, PART_POSTGRESQL, "database.postgres.storage.size",
                         "ReadWriteOnce") &&
          provide_server(pass, PART_POSTGRESQL)))
        return false;
    return (!pass_has_managed_redis(pass) || provide_server(pass, PART_REDIS)) &&
           provide_start_script(pass);
}

static bool settle_host(struct pass *pass, json_object *spec)
{
    struct job *job = pass->job;
    json_object *wanted = wanted_ingress(pass, spec), *found;

    if (wanted ? !store_ensure_live(job, KIND_INGRESS, wanted)
               : !(store_read(job, KIND_INGRESS, object_address(pass->instance), LIVE, &found) &&
                   remove_if_own(pass, KIND_INGRESS, found)))
        return false;
    json_put(pass->status, "url", json_string(pass->arena, spec_url(pass->arena, spec)));
    return locks_free(job, LOCK_HOST, json_text(spec, "ingress.host"));
}

bool parts_withdraw(struct pass *pass)
{
    return host_looks_settled(pass, NULL) || settle_host(pass, NULL);
}

bool parts_expose(struct pass *pass)
{
    return pass->host_settled || settle_host(pass, pass->effective);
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
    return pass_has_managed_redis(pass) || (remove_part(pass, KIND_STATEFUL_SET, PART_REDIS) &&
                                            remove_part(pass, KIND_SERVICE, PART_REDIS));
}
