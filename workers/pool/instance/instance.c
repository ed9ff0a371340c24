/* The instance job: the order of its steps, and the instance's status. */
#include "workers/pool/instance/instance.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/layers.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/spec.h"
#include "lib/model/instance/spec_fields.h"
#include "lib/model/instance/spec_size.h"
#include "lib/model/pool/binding.h"
#include "lib/model/pool/namespace.h"
#include "lib/model/pool/pool_template.h"
#include "workers/pool/admission.h"
#include "workers/pool/profiles.h"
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

json_object *pass_pods(struct pass *pass)
{
    return store_linked(pass->job, KIND_POD, LINK_INSTANCE,
                        object_key(pass->arena, pass->instance));
}

struct rollout pass_rollout(struct pass *pass, const char *release)
{
    return rollout_observe(pass->arena, pass->instance, release,
                           store_cached(pass->job, KIND_DEPLOYMENT, object_address(pass->instance)),
                           pass_pods(pass));
}

bool pass_never_had_pods(const struct pass *pass)
{
    json_object *released = record_get(pass->arena, pass->record, "released");

    return !pass->installed && (!released || json_flag(released, "podless", false));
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
           spec_size_check(json_at(job->object, "spec"), &reported_elsewhere) &&
           !binding_is_in_step(job->object, claim) &&
           spec_fields_check_tenant(json_at(claim, "spec"), job->config, &reported_elsewhere);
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
    return refuse(&pass->job->error, REASON_BINDING_LOST,
                  "its Nextcloud %s is gone or is another one now; restore it, or label this "
                  "instance assigned=retained",
                  key);
}

static bool open_record(struct pass *pass)
{
    struct job *job = pass->job;
    json_object *ingress;

    if (!pass_read_part(pass, KIND_CONFIG_MAP, PART_RECORD, &pass->record) ||
        !record_check(pass->record, &job->error))
        return false;
    pass->installed =
        json_flag(record_get(pass->arena, pass->record, "applied"), "installed", false) ||
        json_at(pass->instance, "status.achieved.pod");
    pass->draft = pass->record
                      ? json_copy(pass->arena, pass->record)
                      : part_new(pass->arena, KIND_CONFIG_MAP, pass->instance, PART_RECORD);
    /* The first pass pins the version and chooses where the data lies. */
    if (!pass->record)
        return profiles_confirm_defaults(job, json_at(pass->instance, "spec"));
    if (!record_needs_migration(pass->record))
        return true;
    if (!store_read(job, KIND_INGRESS, object_address(pass->instance), CACHE_OR_LIVE, &ingress))
        return false;
    pass->draft = record_migrate(pass->arena, pass->record, pass->instance, ingress);
    return true;
}

/* Each layer is read once: one that went between two reads would be remembered as it is not. */
static bool merge_layers(struct pass *pass)
{
    struct arena *arena = pass->arena;
    struct error *error = &pass->job->error;
    json_object *spec = json_at(pass->instance, "spec");
    json_object *before = record_get(arena, pass->draft, "layers");
    struct layers layers = {.instance = pass->instance,
                            .claim = pass->claim,
                            .profile = profiles_find(pass->job, spec),
                            .version_map = profiles_version_map(pass->job)};

    if ((object_annotation(pass->instance, ANNOTATION_CLAIM) &&
         !pool_template_check_copy(pass->instance, error)) ||
        !layers_check_profile(&layers, before, error))
        return false;
    pass->profile = layers.profile;
    pass->version_map = layers.version_map;
    pass->effective = layers.effective = spec_resolve(arena, spec, layers.profile, error);
    if (!pass->effective || !admission_check_size(pass->job, pass->instance, pass->effective))
        return false;
    json_object *after = layers_remember(arena, &layers, before);
    record_put(pass->draft, "layers", after);
    return layers_check_tag(&layers, before, after,
                            json_text(record_get(arena, pass->draft, "version"), "version"), error);
}

static bool resolve_spec(struct pass *pass)
{
    if (!merge_layers(pass))
        return false;
    if (instance_is_retained(pass->instance)) {
        json_set(pass->effective, "ingress.host", NULL);
        if (object_annotation(pass->instance, ANNOTATION_DELETE_AFTER))
            json_put(pass->effective, "replicas", json_build(pass->arena, "0"));
    }
    return !object_annotation(pass->instance, ANNOTATION_TEMPLATE) ||
           spec_check_own_database(json_at(pass->instance, "spec"), pass->effective,
                                   &pass->job->error);
}

static bool provision(struct pass *pass)
{
    /* First, so that no fault in a spec keeps a host open that is not, or no longer, its own. */
    if (!(instance_is_retained(pass->instance) ? host_withdraw(pass) : host_guard_ingress(pass)))
        return false;

    return open_record(pass) && find_claim(pass) && resolve_spec(pass) && host_decide_https(pass) &&
           secrets_read(pass) && versions_decide(pass) && placement_settle(pass) &&
           host_lock(pass) && database_lock(pass) && secrets_generate(pass) && plan_begin(pass) &&
           parts_provide(pass) && plan_update(pass) && parts_provide_start_script(pass) &&
           database_check(pass) && host_expose(pass);
}

static bool converge(struct pass *pass)
{
    struct job *job = pass->job;

    json_put(pass->status, "dependencies", NULL);
    status_remove_condition(pass->status, "RestartPending");
    bool provisioned = provision(pass);
    if (!provisioned && !job_error_is_reportable(job))
        return false;
    if (!provisioned)
        secrets_keep_proof(pass);
    struct verdict verdict = provisioned ? (struct verdict){0} : verdict_from_error(job);

    json_object *desired = json_at(pass->status, "desired");
    struct rollout rollout = pass_rollout(pass, json_text(desired, "release"));
    bool awaiting_servers =
        pass->release_held_back && (!pass->servers_ready || pass->unchecked_values);
    struct verdict health =
        instance_verdict(pass->instance, awaiting_servers ? NULL : desired, &rollout);
    bool settled = provisioned && !pass->release_held_back && health.phase == PHASE_READY;
    if (!restart_settle(pass, &health, &rollout) || (settled && !parts_prune(pass)))
        return false;

    status_set_verdict(job, pass->status, provisioned ? versions_overrule(pass, health) : verdict);
    admission_warn_of_reserved_app(job, pass->effective);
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
    status_set_condition(job, pass.status, "DeletionBlocked", blocked ? "True" : NULL,
                         REASON_ASSIGNED,
                         "it lives on while its Nextcloud exists; delete that, or label this "
                         "instance " LABEL_FORCE_DELETE "=true");
    return converge(&pass);
}
