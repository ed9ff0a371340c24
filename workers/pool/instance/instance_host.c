/* An instance's host: its lock, its Ingress and HTTPS. An Ingress never names an unlocked host. */
#include "lib/base/log.h"
#include "lib/base/timestamp.h"
#include "lib/config/config.h"
#include "lib/kube/secret.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/host.h"
#include "lib/model/instance/https.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/spec.h"
#include "workers/pool/instance/instance.h"
#include "workers/pool/lock.h"
#include "workers/pool/namespaces.h"
#include "workers/status.h"

/* Tenants read these refusals, so they name a lock at most, and never a holder. */

static bool read_own_ingress(struct pass *pass, enum freshness freshness, json_object **ingress_r)
{
    if (!store_read(pass->job, KIND_INGRESS, object_address(pass->instance), freshness, ingress_r))
        return false;
    if (!text_equal(object_label(*ingress_r, LABEL_INSTANCE), object_name(pass->instance)))
        *ingress_r = NULL;
    return true;
}

static bool check_ingresses(struct pass *pass, const char *host, json_object *own)
{
    struct job *job = pass->job;

    json_each (cached, store_linked(job, KIND_ANY_INGRESS, LINK_HOST, host)) {
        json_object *other;
        if (text_equal(object_key(pass->arena, cached), object_key(pass->arena, pass->instance)))
            continue;
        if (!store_read(job, KIND_ANY_INGRESS, object_address(cached), LIVE, &other))
            return false;
        if (!host_is_served_by(host, other, own, json_text(pass->status, "url")))
            continue;
        pass_depend_on(pass, "ingresses", object_address(other));
        return refuse(&job->error, REASON_HOST_TAKEN,
                      "spec.ingress.host: another Ingress already serves %s; use another host, or "
                      "have an administrator remove that Ingress",
                      host);
    }
    return true;
}

static bool check_route(struct job *job, json_object *route, void *host)
{
    if (!json_find(json_at(route, "spec.hostnames"), "", host))
        return true;
    job_again_after(job, config_seconds(job->config, "timers.drift"));
    return refuse(&job->error, REASON_HOST_TAKEN,
                  "spec.ingress.host: an HTTPRoute already serves %s; use another host, or have an "
                  "administrator remove that HTTPRoute",
                  (const char *)host);
}

/* Many clusters lack this kind, so it is not watched. */
static bool check_routes(struct job *job, const char *host)
{
    return store_visit_listed(job, KIND_HTTP_ROUTE, NULL, "", check_route, (void *)host) ||
           job->error.http_status == HTTP_NOT_FOUND;
}

/* Anybody can write a Nextcloud's name on an instance, so only one that we made speaks for it. */
static bool check_lock(struct pass *pass, const char *host, json_object *lock)
{
    struct job *job = pass->job;
    time_t until = host_reserved_until(lock), now = time(NULL);
    bool genuine = false;

    if (until && !namespaces_vouch_for(job, pass->instance, &genuine))
        return false;
    if (host_lock_is_open_to(lock,
                             genuine ? host_tenant_of(pass->arena, pass->instance)
                                     : object_namespace(pass->instance),
                             now))
        return true;
    pass_depend_on(pass, "locks", object_address(lock));
    if (!until)
        return refuse(&job->error, REASON_HOST_TAKEN,
                      "spec.ingress.host: the host %s belongs to another instance, which the "
                      "ConfigMap %s names; use another",
                      host, object_key(pass->arena, lock));
    job_again_after(job, difftime(until, now));
    return refuse(&job->error, REASON_HOST_TAKEN,
                  "spec.ingress.host: %s is reserved for its last tenant until %s, since their "
                  "clients still send passwords there; use another host, or have an administrator "
                  "delete the ConfigMap %s",
                  host, timestamp_format(pass->arena, until), object_key(pass->arena, lock));
}

static bool acquire(struct pass *pass, const char *host, json_object *own_ingress)
{
    struct job *job = pass->job;
    json_object *lock;

    if (!store_read(job, KIND_LOCK, lock_address(job, LOCK_HOST, host), LIVE, &lock))
        return false;
    if (lock_is_held(job, lock))
        return true;
    return check_lock(pass, host, lock) && check_ingresses(pass, host, own_ingress) &&
           (text_equal(host_of_ingress(own_ingress), host) || check_routes(job, host)) &&
           lock_take_over(job, LOCK_HOST, host, lock);
}

static bool was_taken(const struct job *job)
{
    return job->error.reason == REASON_HOST_TAKEN;
}

bool host_guard_ingress(struct pass *pass)
{
    struct job *job = pass->job;
    json_object *ingress;

    if (!read_own_ingress(pass, FROM_CACHE, &ingress))
        return false;
    if (!ingress ||
        json_find(lock_list_held(job, LOCK_HOST), "data.subject", host_of_ingress(ingress)))
        return true;
    if (!read_own_ingress(pass, LIVE, &ingress))
        return false;
    const char *host = host_of_ingress(ingress);
    if (!host || acquire(pass, host, ingress))
        return true;
    if (!was_taken(job))
        return false;
    log_warning("deleting its Ingress, since %s is another's", host);
    json_put(pass->status, "url", NULL);
    return store_delete(job, KIND_INGRESS, ingress);
}

bool host_decide_https(struct pass *pass)
{
    struct arena *arena = pass->arena;
    struct address address = part_address(arena, pass->instance, PART_TLS);
    const char *plain_host = json_text(record_get(arena, pass->draft, "plainHttp"), "host");
    bool postponed = https_needs_certificate(pass->effective, plain_host);

    if (postponed) {
        json_object *secret;
        pass_depend_on(pass, "secrets", address);
        if (!store_read(pass->job, KIND_ANY_SECRET, address, LIVE_FULL, &secret))
            return false;
        postponed = !*text_or(secret_value(arena, secret, "tls.crt"), "");
    }
    if (postponed)
        https_postpone(pass->effective);
    status_set_condition(
        pass->job, pass->status, "HttpsPending", postponed ? "True" : NULL,
        REASON_CERTIFICATE_MISSING,
        text_format(arena,
                    "it stays on plain HTTP until the Secret %s/%s holds a certificate; provide "
                    "that, or set secretName, external or enabled under spec.ingress.tls",
                    address.namespace, address.name));

    const char *host = json_text(pass->effective, "ingress.host");
    bool plain = host && !json_flag(pass->effective, "ingress.tls.enabled", false);
    /* A retained instance has no host, and may get its old one back. */
    if (!instance_is_retained(pass->instance))
        record_put(pass->draft, "plainHttp", plain ? json_build(arena, "{host: %s}", host) : NULL);
    return true;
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
 * The cache learns of the Ingress and the lock apart, so it is believed only if there is nothing to
 * do about either. A NULL spec has no host.
 */
static bool looks_settled(struct pass *pass, json_object *spec)
{
    struct job *job = pass->job;
    const char *host = json_text(spec, "ingress.host");
    json_object *ingress = wanted_ingress(pass, spec), *locks = lock_list_held(job, LOCK_HOST);

    return text_equal(text_or(json_text(pass->status, "url"), ""),
                      text_or(spec_url(pass->arena, spec), "")) &&
           json_count(locks) == (host ? 1 : 0) &&
           (!host || json_find(locks, "data.subject", host)) &&
           (ingress ? store_shows(job, KIND_INGRESS, ingress)
                    : !store_cached(job, KIND_INGRESS, object_address(pass->instance)));
}

static bool settle(struct pass *pass, json_object *spec)
{
    struct job *job = pass->job;
    json_object *wanted = wanted_ingress(pass, spec), *found;

    if (wanted ? !store_ensure_live(job, KIND_INGRESS, wanted)
               : !(read_own_ingress(pass, LIVE, &found) && store_delete(job, KIND_INGRESS, found)))
        return false;
    json_put(pass->status, "url", json_string(pass->arena, spec_url(pass->arena, spec)));
    return lock_free(job, LOCK_HOST, json_text(spec, "ingress.host"));
}

static bool is_of_same_tenant(struct pass *pass, json_object *other)
{
    return other && text_equal(host_tenant_of(pass->arena, other),
                               host_tenant_of(pass->arena, pass->instance));
}

/* Whether its tenant is swapping hosts, when each instance would keep its own for ever. */
static bool is_swapping(struct pass *pass, const char *host)
{
    struct job *job = pass->job;
    json_object *wanted = store_cached(job, KIND_LOCK, lock_address(job, LOCK_HOST, host));
    struct address holder = key_split(pass->arena, object_annotation(wanted, ANNOTATION_INSTANCE));

    if (!is_of_same_tenant(pass, store_cached(job, KIND_INSTANCE, holder)))
        return false;
    json_each (lock, lock_list_held(job, LOCK_HOST))
        json_each (waiter,
                   store_linked(job, KIND_INSTANCE, LINK_LOCK, object_key(pass->arena, lock)))
            if (is_of_same_tenant(pass, waiter))
                return true;
    return false;
}

bool host_lock(struct pass *pass)
{
    struct job *job = pass->job;
    const char *host = json_text(pass->effective, "ingress.host");
    json_object *ingress;

    pass->host_settled = looks_settled(pass, pass->effective);
    if (!host || pass->host_settled ||
        (read_own_ingress(pass, FROM_CACHE, &ingress) && acquire(pass, host, ingress)))
        return true;
    struct error refusal = job->error;
    if (was_taken(job) && is_swapping(pass, host) && settle(pass, NULL))
        job->error = refusal;
    return false;
}

bool host_withdraw(struct pass *pass)
{
    return looks_settled(pass, NULL) || settle(pass, NULL);
}

bool host_expose(struct pass *pass)
{
    return pass->host_settled || settle(pass, pass->effective);
}
