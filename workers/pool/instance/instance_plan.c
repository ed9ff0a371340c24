/* What the release and configure jobs are to do: kept in the record, published as digests. */
#include "lib/base/json_tree.h"
#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/reference.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/values.h"
#include "lib/model/pool/binding.h"
#include "workers/pool/instance/instance.h"

static json_object *describe_secret(struct pass *pass, const char *part, json_object *content)
{
    if (!content)
        return NULL;
    return json_build(pass->arena, "{secret: %s, digest: %s}",
                      part_address(pass->arena, pass->instance, part).name,
                      secrets_digest(pass, content));
}

static json_object *describe_initial_admin(struct pass *pass)
{
    return describe_secret(pass, PART_INITIAL_ADMIN, json_at(pass->initial_admin, "dataDigest"));
}

/* A newer image in the configuration is for new servers: a database cannot just restart on it. */
static void pin_image(struct pass *pass, json_object *images, const char *part, bool needed)
{
    if (needed && !json_member(images, part))
        json_put(images, part, json_member(json_at(pass->job->config, "nextcloud.images"), part));
}

bool plan_begin(struct pass *pass)
{
    struct arena *arena = pass->arena;
    json_object *edited = pass->draft;
    json_object *images = json_merge(arena, NULL, record_get(arena, edited, "images"));

    pin_image(pass, images, PART_POSTGRESQL, json_flag(pass->effective, "database.managed", false));
    pin_image(pass, images, PART_REDIS, pass_has_managed_redis(pass));
    record_put(edited, "images", images);
    record_put(edited, "version", pass->pin);
    record_put(edited, "placement", pass->placement);
    if (pass->record)
        return store_update(pass->job, KIND_CONFIG_MAP, &pass->record, edited);

    record_put(edited, "applied",
               json_build(arena, "{admin: %s}", json_text(describe_initial_admin(pass), "digest")));
    return store_create(pass->job, KIND_CONFIG_MAP, edited, &pass->record) &&
           (pass->record || job_lost_race(pass->job));
}

static json_object *reconcile_requests(struct pass *pass)
{
    return request_read(pass->arena, pass->instance, REQUEST_RECONCILE);
}

static json_object *plan_release(struct pass *pass, json_object *pin)
{
    json_object *read_at_start = json_pick(pass->arena, pass->credentials, PURPOSES_READ_AT_START);
    struct values_input input = {
        .instance = object_address(pass->instance),
        .effective = pass->effective,
        .pin = pin,
        .placement = pass->placement,
        .credentials = json_count(read_at_start) ? secrets_digest(pass, read_at_start) : NULL,
    };

    return json_build(
        pass->arena, "{chartVersion: %s, values: %p, reconcile: %p}",
        text_or(json_text(pass->effective, "helm.version"), json_text(pin, "chartVersion")),
        values_build(pass->arena, &input), reconcile_requests(pass));
}

const char *plan_release_digest(struct pass *pass)
{
    return json_digest(pass->arena, plan_release(pass, pass->pin));
}

/* A release's digest and its causes, which are either the instance's own or come from outside. */
static json_object *summarize_release(struct pass *pass, json_object *pin, json_object *release)
{
    struct arena *arena = pass->arena;
    json_object *spec = json_at(pass->instance, "spec"), *profile = pass->profile;
    json_object *own = json_build(
        arena, "{step: %s, spec: %p, reconcile: %p, deleteAfter: %s}", json_text(pin, "ownStep"),
        json_pick(
            arena, spec,
            TEXTS("profile", "replicas", "image", "resources", "database", "redis", "s3", "helm")),
        reconcile_requests(pass), object_annotation(pass->instance, ANNOTATION_DELETE_AFTER));
    json_object *inputs =
        json_merge(arena, pass->inputs,
                   json_build(arena, "{%s: %s, %s: %s, the operator: %s}",
                              text_format(arena, "Nextcloud %s", json_text(pin, "version")),
                              json_text(pin, "image"), pass_profile_input(pass),
                              text_format(arena, "%s/%ld", text_or(object_uid(profile), "built-in"),
                                          object_generation(profile)),
                              PACKAGE_VERSION));

    return json_build(arena, "{digest: %s, own: %s, inputs: %p, replicas: %p, redis: %p}",
                      json_digest(arena, release), json_digest(arena, own), inputs,
                      json_at(pass->effective, "replicas"),
                      json_at(pass->effective, "redis.enabled"));
}

/* In one write, so that the pin moves exactly when the release does. */
static void record_release(struct pass *pass, json_object *edited, json_object *pin,
                           json_object *released)
{
    record_put(edited, "released", released);
    record_put(edited, "version", pin);
    pass->pin = pin;
}

static bool update_release(struct pass *pass, json_object *edited)
{
    json_object *pin = pass->upgrade.prepared ? pass->upgrade.next : pass->pin;
    json_object *release = plan_release(pass, pin);
    json_object *before = record_get(pass->arena, edited, "released");
    json_object *after = summarize_release(pass, pin, release);
    bool admitted = false;

    if (text_equal(json_text(before, "digest"), json_text(after, "digest"))) {
        json_object *history = json_pick(
            pass->arena, before, TEXTS("changed", "podless", "retriesInstall", "wasHealthy"));
        record_release(pass, edited, pin, json_merge(pass->arena, after, history));
        return true;
    }
    json_put(after, "changed",
             json_diff(pass->arena, json_at(before, "inputs"), json_at(after, "inputs")));
    if (pass_never_had_pods(pass) && json_integer(after, "replicas", 1) == 0)
        json_put(after, "podless", json_boolean(pass->arena, true));
    if (!pass_never_had_pods(pass) && !pass->installed)
        json_put(after, "retriesInstall", json_boolean(pass->arena, true));
    if (database_needs_check(pass))
        pass->unchecked_values = json_at(release, "values");
    /* The image tries its install every 10 s, and gives up for good after 11 tries. */
    if (pass->servers_ready && !pass->unchecked_values &&
        !restart_admit(pass, before, after, &admitted))
        return false;
    pass->release_held_back = !admitted;
    pass->release_is_new = admitted;
    if (admitted) {
        record_put(edited, "release", release);
        record_release(pass, edited, pin, after);
    }
    return true;
}

static json_object *describe_copy(struct pass *pass, const char *purpose)
{
    return describe_secret(pass, text_format(pass->arena, PART_COPY("%s"), purpose),
                           json_member(pass->credentials, purpose));
}

static json_object *plan_apps(struct pass *pass)
{
    struct arena *arena = pass->arena;
    json_object *spec = pass->effective, *declared = apps_declared(arena, spec);
    json_object *oidc = json_merge(
        arena,
        json_build(arena, "{providerName: 'oidc', clientSecret: %p}", describe_copy(pass, "oidc")),
        json_at(spec, "oidc"));
    json_object *fields = json_pick(arena, json_at(spec, "apps"), TEXTS("richdocuments", "spreed"));

    return json_build(
        arena, "{apps: %p, appFields: %p, oidc: %p, turn: %p, signaling: %p, maintenance: %p}",
        declared ? json_build(arena, "{declared: %p, count: %ld}", declared, apps_count(spec))
                 : NULL,
        json_count(fields) ? fields : NULL, json_at(oidc, "enabled") ? oidc : NULL,
        describe_copy(pass, "turn"), describe_copy(pass, "signaling"),
        json_at(spec, "maintenance"));
}

static json_object *plan_setup(struct pass *pass, json_object *released)
{
    struct arena *arena = pass->arena;
    json_object *admin = describe_copy(pass, "admin");

    return json_build(
        arena, "{admin: %p, mail: %p, settings: %p, redis: %p, ephemeral: %p, reconcile: %p}",
        admin ? admin : describe_initial_admin(pass), describe_copy(pass, "mail"),
        json_at(pass->effective, "settings"), json_at(released, "redis"),
        json_boolean(arena, !json_flag(pass->effective, "persistence.enabled", true)),
        reconcile_requests(pass));
}

bool plan_update(struct pass *pass)
{
    struct arena *arena = pass->arena;
    json_object *edited = json_copy(arena, pass->record);

    if (!update_release(pass, edited) || !secrets_copy(pass))
        return false;
    json_object *released = record_get(arena, edited, "released");
    json_object *setup = json_merge(arena, plan_setup(pass, released), plan_apps(pass));
    record_put(edited, "setup", setup);
    if (!store_update(pass->job, KIND_CONFIG_MAP, &pass->record, edited))
        return false;

    json_object *desired =
        json_build(arena, "{version: %s, release: %s, replicas: %p, url: %s, binding: %s}",
                   json_text(pass->pin, "version"), json_text(released, "digest"),
                   json_at(released, "replicas"), spec_url(arena, pass->effective),
                   binding_mark(arena, pass->instance));
    if (pass->pin != pass->upgrade.next)
        json_put(desired, "next", json_at(pass->upgrade.next, "version"));
    if (pass->awaits_last_look)
        json_put(desired, "turn", json_string(arena, pass->turn));
    if (instance_is_retained(pass->instance))
        json_put(desired, "retained", json_boolean(arena, true));
    json_put(desired, "configuration",
             json_string(arena, configuration_digest(arena, setup, desired)));
    json_put(pass->status, "desired", desired);
    json_put(pass->status, "adminSecret", json_at(setup, "admin.secret"));
    return true;
}
