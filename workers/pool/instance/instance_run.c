/* What several steps of the instance job look up. */
#include "workers/pool/instance/instance_run.h"

#include "lib/model/api/names.h"
#include "workers/pool/namespaces.h"

bool instance_run_read_part(struct instance_run *run, enum kind kind, const char *part,
                            json_object **object_r)
{
    struct address address = part_address(run->arena, run->instance, part);

    /* The cache may still show the parts of an earlier instance of this name, since erased. */
    *object_r = store_cached(run->job, kind, address);
    bool surely_its_own = *object_r && json_at(run->instance, "status.desired") &&
                          object_created(*object_r) >= object_created(run->instance);
    return (surely_its_own || store_read(run->job, kind, address, LIVE, object_r)) &&
           store_check_owner(run->job, kind, *object_r, object_name(run->instance));
}

bool instance_run_find_owner(struct instance_run *run, json_object **owner_r)
{
    bool genuine = false;

    if (run->claim && !namespaces_vouch_for(run->job, run->instance, &genuine))
        return false;
    *owner_r = !run->claim ? run->instance : genuine ? run->claim : NULL;
    return true;
}

void instance_run_depend_on(struct instance_run *run, const char *list, struct address address)
{
    const char *path = text_format(run->arena, "dependencies.%s", list);
    const char *key = key_join(run->arena, address.namespace, address.name);

    if (!json_at(run->status, path))
        json_set(run->status, path, json_build(run->arena, "[]"));
    if (!json_find(json_at(run->status, path), "", key))
        json_append(json_at(run->status, path), json_string(run->arena, key));
}

json_object *instance_run_pods(struct instance_run *run)
{
    return store_linked(run->job, KIND_POD, LINK_INSTANCE, object_key(run->arena, run->instance));
}

json_object *instance_run_deployment(struct instance_run *run)
{
    return store_cached(run->job, KIND_DEPLOYMENT, object_address(run->instance));
}

json_object *instance_run_pool(struct instance_run *run)
{
    return store_cached(run->job, KIND_POOL,
                        (struct address){.name = object_label(run->instance, LABEL_POOL)});
}

json_object *instance_run_command(struct instance_run *run)
{
    json_each (command, store_linked(run->job, KIND_COMMAND, LINK_INSTANCE,
                                     object_key(run->arena, run->instance)))
        if (phase_of(command) == PHASE_RUNNING)
            return command;
    return NULL;
}

struct rollout instance_run_rollout(struct instance_run *run, const char *release)
{
    return rollout_observe(run->arena, run->instance, release, instance_run_deployment(run),
                           instance_run_pods(run));
}

struct part_facts instance_run_part_facts(const struct instance_run *run)
{
    return (struct part_facts){run->instance, run->effective, &run->record};
}

const char *instance_run_digest_secrets(struct instance_run *run, json_object *values)
{
    const char *salt = object_annotation(run->initial_admin, ANNOTATION_SALT);
    return json_digest(run->arena, json_build(run->arena, "[%s, %p]", salt, values));
}
