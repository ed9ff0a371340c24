/* The instance job: the order of its steps, and the instance's status. */
#include "workers/pool/instance.h"

#include "lib/model/binding.h"
#include "lib/model/names.h"
#include "lib/model/parts.h"
#include "lib/model/placement.h"
#include "lib/model/record.h"
#include "lib/model/spec.h"
#include "workers/pool/fleet.h"
#include "workers/status.h"

bool pass_read_part(struct pass *pass, enum kind kind, const char *part, json_object **object_r)
{
    struct address address = part_address(pass->arena, pass->instance, part);

    /* The cache may still show the parts of an earlier instance of this name, since erased. */
    *object_r = store_cached(pass->job, kind, address);
    bool surely_its_own = *object_r && json_at(pass->instance, "status.desired") &&
                          object_created(*object_r) >= object_created(pass->instance);
    return (surely_its_own || store_read(pass->job, kind, address, LIVE, object_r)) &&
           store_check_owner(pass->job, kind, *object_r, object_name(pass->instance));
}

void pass_depend_on(struct pass *pass, const char *list, struct address address)
{
    const char *path = text_format(pass->arena, "dependencies.%s", list);
    const char *key = key_join(pass->arena, address.namespace, address.name);

    if (!json_at(pass->status, path))
        json_set(pass->status, path, json_build(pass->arena, "[]"));
    if (!json_find(json_at(pass->status, path), "", key))
        json_append(json_at(pass->status, path), json_string(pass->arena, key));
}

struct rollout pass_rollout(struct pass *pass, const char *release)
{
    return rollout_observe(
        pass->arena, pass->instance, release,
        store_cached(pass->job, KIND_DEPLOYMENT, object_address(pass->instance)),
        store_linked(pass->job, KIND_POD, LINK_INSTANCE, object_key(pass->arena, pass->instance)));
}

bool pass_has_managed_redis(const struct pass *pass)
{
    return json_flag(pass->effective, "redis.enabled", false) &&
           !json_at(pass->effective, "redis.credentialsSecret");
}

const char *pass_profile_input(const struct pass *pass)
{
    return text_format(pass->arena, "NextcloudProfile %s",
                       spec_profile_name(json_at(pass->instance, "spec")));
}

/* The claim job is about to write another spec, and a volume grown for this one would stay. */
static bool spec_is_about_to_change(struct job *job)
{
    const char *key = object_annotation(job->object, ANNOTATION_CLAIM);
    json_object *claim = store_cached(job, KIND_CLAIM, key_split(job->arena, key));
    json_object *namespace =
        store_cached(job, KIND_NAMESPACE, (struct address){.name = object_namespace(job->object)});
    struct error reported_elsewhere;

    return binding_holds(job->object, claim) && namespace_vouches_for(namespace, job->object) &&
           spec_check_size(json_at(job->object, "spec"), &reported_elsewhere) &&
           !instance_follows_claim(job->object, claim) &&
           spec_check_tenant(json_at(claim, "spec"), job->config, &reported_elsewhere);
}

static bool find_claim(struct pass *pass)
{
    const char *key = object_annotation(pass->instance, ANNOTATION_CLAIM);
    struct address address = key_split(pass->arena, key);

    if (!instance_is_assigned(pass->instance))
        return true;
    pass->claim = store_cached(pass->job, KIND_CLAIM, address);
    if (!binding_holds(pass->instance, pass->claim) && address.namespace &&
        !store_read(pass->job, KIND_CLAIM, address, LIVE, &pass->claim))
        return false;
    if (binding_holds(pass->instance, pass->claim))
        return true;
    /* A claim retains or deletes its instance before it goes, which the cache may not show yet. */
    if (!store_reload(pass->job))
        return false;
    if (!instance_is_assigned(pass->job->object) ||
        object_is_terminating(pass->job->object) != object_is_terminating(pass->instance))
        return job_lost_race(pass->job);
    return refuse(&pass->job->error, "BindingLost",
                  "its Nextcloud %s is gone or is another one now; restore it, or label this "
                  "instance assigned=retained",
                  key);
}

static bool resolve_spec(struct pass *pass)
{
    json_object *spec = json_at(pass->instance, "spec");

    pass->effective = fleet_resolve(pass->job, spec, &pass->job->error);
    if (!pass->effective)
        return false;
    if (instance_is_retained(pass->instance)) {
        json_set(pass->effective, "ingress.host", NULL);
        if (object_annotation(pass->instance, ANNOTATION_DELETE_AFTER))
            json_put(pass->effective, "replicas", json_build(pass->arena, "0"));
    }
    return !object_annotation(pass->instance, ANNOTATION_TEMPLATE) ||
           spec_check_own_database(spec, pass->effective, &pass->job->error);
}

static bool pin_down(struct pass *pass)
{
    struct arena *arena = pass->arena;
    struct error *error = &pass->job->error;

    if (!versions_decide(pass))
        return false;
    pass->placement = placement_decide(arena, pass->effective, pass->credentials,
                                       record_get(arena, pass->record, "placement"), error);
    return pass->placement;
}

static bool provision(struct pass *pass)
{
    /* First, so that no fault in a spec keeps a former tenant's host open. */
    if (instance_is_retained(pass->instance) && !parts_withdraw(pass))
        return false;
    if (!pass_read_part(pass, KIND_RECORD, PART_RECORD, &pass->record))
        return false;
    /* The first pass fixes the version and the place of the data for good. */
    if (!pass->record && !fleet_confirm_defaults(pass->job, json_at(pass->instance, "spec")))
        return false;
    pass->installed =
        json_flag(record_get(pass->arena, pass->record, "applied"), "installed", false) ||
        json_at(pass->instance, "status.achieved.pod");

    return find_claim(pass) && resolve_spec(pass) && secrets_read(pass) && pin_down(pass) &&
           parts_lock(pass) && secrets_generate(pass) && plan_begin(pass) && parts_provide(pass) &&
           plan_update(pass) && parts_expose(pass);
}

static bool converge(struct pass *pass)
{
    struct job *job = pass->job;

    json_put(pass->status, "dependencies", NULL);
    status_set_condition(job, pass->status, "RestartPending", NULL, NULL, NULL);
    bool provisioned = provision(pass);
    if (!provisioned && !job_error_is_news(job))
        return false;
    if (!provisioned)
        secrets_keep_proof(pass);
    struct verdict verdict = provisioned ? (struct verdict){0} : verdict_from_error(job);

    json_object *desired = json_at(pass->status, "desired");
    struct rollout rollout = pass_rollout(pass, json_text(desired, "release"));
    bool awaiting_servers = pass->release_held_back && !pass->servers_ready;
    struct verdict health =
        instance_verdict(pass->instance, awaiting_servers ? NULL : desired, &rollout);
    bool settled = provisioned && !pass->release_held_back && verdict_is(&health, "Ready");
    if (!restart_settle(pass, &health, &rollout) || (settled && !parts_prune(pass)))
        return false;

    status_set_verdict(job, pass->status, provisioned ? versions_overrule(pass, health) : verdict);
    fleet_warn_of_reserved_app(job, pass->effective);
    return status_publish(job, pass->status) && provisioned;
}

bool instance_job(struct job *job)
{
    struct pass pass = {.job = job, .arena = job->arena};
    bool blocked = false, erased = false;

    if (object_is_terminating(job->object)) {
        if (!teardown_run(&pass, &blocked))
            return false;
        if (!blocked)
            return true;
    } else if (!store_set_finalizer(job, true) || !grace_erase_if_over(&pass, &erased) || erased) {
        return erased;
    }
    if (spec_is_about_to_change(job))
        return true;
    pass.instance = job->object;
    pass.status = status_draft(job);
    status_set_condition(job, pass.status, "DeletionBlocked", blocked ? "True" : NULL, "Assigned",
                         "it lives on while its Nextcloud exists; delete that, or label this "
                         "instance " LABEL_FORCE_DELETE "=true");
    return converge(&pass);
}
