/* Who else has a host. Tenants read these refusals, so they name a lock at most, never a holder. */
#include "workers/pool/instance/host_claim.h"

#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "lib/config/config.h"
#include "lib/model/instance/host.h"
#include "workers/pool/lock.h"
#include "workers/pool/namespaces.h"

struct wish {
    struct instance_run *run;
    const char *host;
    json_object *own; /* the Ingress or HTTPRoute that the instance has */
};

static const char *field_of(const struct instance_run *run, const char *host)
{
    return json_find(json_at(run->effective, "ingress.aliases"), "", host) ? "spec.ingress.aliases"
                                                                           : "spec.ingress.host";
}

static bool check_ingresses(struct instance_run *run, const char *host, json_object *own)
{
    struct job *job = run->job;

    json_each (cached, store_linked(job, KIND_ANY_INGRESS, LINK_HOST, host)) {
        json_object *other;
        if (text_equal(object_key(run->arena, cached), object_key(run->arena, run->instance)))
            continue;
        if (!store_read(job, KIND_ANY_INGRESS, object_address(cached), LIVE, &other))
            return false;
        if (!host_is_served_by(host, other, own, json_text(run->status, "url")))
            continue;
        instance_run_depend_on(run, "ingresses", object_address(other));
        return refuse(&job->error, REASON_HOST_TAKEN,
                      "%s: another Ingress already serves %s; use another host, or "
                      "have an administrator remove that Ingress",
                      field_of(run, host), host);
    }
    return true;
}

static bool check_route(struct job *job, json_object *route, void *context)
{
    const struct wish *wish = context;
    bool is_own =
        text_equal(object_key(job->arena, route), object_key(job->arena, wish->run->instance));

    if (is_own ||
        !host_is_served_by(wish->host, route, wish->own, json_text(wish->run->status, "url")))
        return true;
    instance_run_depend_on(wish->run, "ingresses", object_address(route));
    return refuse(&job->error, REASON_HOST_TAKEN,
                  "%s: an HTTPRoute already serves %s; use another host, or have an "
                  "administrator remove that HTTPRoute",
                  field_of(wish->run, wish->host), wish->host);
}

static bool check_routes(struct instance_run *run, const char *host, json_object *own)
{
    struct job *job = run->job;
    struct wish wish = {run, host, own};

    if (store_availability(job, KIND_HTTP_ROUTE) == AVAILABLE)
        return store_visit_linked(job, KIND_HTTP_ROUTE, LINK_HOST, host, check_route, &wish);
    /* The cache proves nothing, and the CRD may have come a moment ago. */
    if (store_visit_listed(job, KIND_HTTP_ROUTE, NULL, "", check_route, &wish))
        return true;
    job_again_after(job, config_seconds(job->config, "timers.drift"));
    return false;
}

/* Anybody can write a Nextcloud's name on an instance, so only one that we made speaks for it. */
static bool check_lock(struct instance_run *run, const char *host, json_object *lock)
{
    struct job *job = run->job;
    time_t until = host_reserved_until(lock), now = time(NULL);
    bool genuine = false;

    if (until && !namespaces_vouch_for(job, run->instance, &genuine))
        return false;
    if (host_lock_is_open_to(lock,
                             genuine ? host_tenant_of(run->arena, run->instance)
                                     : object_namespace(run->instance),
                             now))
        return true;
    instance_run_depend_on(run, "locks", object_address(lock));
    if (!until)
        return refuse(&job->error, REASON_HOST_TAKEN,
                      "%s: the host %s belongs to another instance, which the "
                      "ConfigMap %s names; use another",
                      field_of(run, host), host, object_key(run->arena, lock));
    job_again_after(job, difftime(until, now));
    return refuse(&job->error, REASON_HOST_TAKEN,
                  "%s: %s is reserved for its last tenant until %s, since their "
                  "clients still send passwords there; use another host, or have an administrator "
                  "delete the ConfigMap %s",
                  field_of(run, host), host, timestamp_format(run->arena, until),
                  object_key(run->arena, lock));
}

bool host_claim_check(struct instance_run *run, const char *host, json_object *own_ingress,
                      json_object *claims)
{
    struct job *job = run->job;
    json_object *lock;

    if (!store_read(job, KIND_LOCK, lock_address(job, LOCK_HOST, host), LIVE, &lock))
        return false;
    if (lock_is_held(job, lock))
        return true;
    /* An Ingress that is in service must not depend on a kind that the cluster may fail to list. */
    bool is_served = json_find(json_at(own_ingress, "spec.rules"), "host", host);
    if (!check_lock(run, host, lock) || !check_ingresses(run, host, own_ingress) ||
        (!is_served && !check_routes(run, host, own_ingress)))
        return false;
    json_append(claims, json_build(run->arena, "{host: %s, lock: %p}", host, lock));
    return true;
}

bool host_claim_take(struct instance_run *run, json_object *claims)
{
    json_each (claim, claims)
        if (!lock_take_over(run->job, LOCK_HOST, json_text(claim, "host"), json_at(claim, "lock")))
            return false;
    return true;
}
