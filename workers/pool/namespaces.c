/* Making and marking namespaces, and reading the marks. */
#include "workers/pool/namespaces.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/pool/namespace.h"
#include "lib/model/pool/namespace_settings.h"

bool namespaces_read(struct job *job, json_object *instance, enum freshness freshness,
                     json_object **namespace_r)
{
    return store_read(job, KIND_NAMESPACE, (struct address){.name = object_namespace(instance)},
                      freshness, namespace_r);
}

bool namespaces_read_marks(struct job *job, json_object *instance, json_object **namespace_r)
{
    /* The cache may not have seen a shared namespace get its mark. */
    return namespaces_read(job, instance, CACHE_OR_LIVE, namespace_r) &&
           (namespace_vouches_for(*namespace_r, instance) ||
            namespaces_read(job, instance, LIVE, namespace_r));
}

bool namespaces_vouch_for(struct job *job, json_object *instance, bool *genuine_r)
{
    json_object *namespace;

    if (!namespaces_read_marks(job, instance, &namespace))
        return false;
    *genuine_r = namespace_proves_genuine(namespace, instance);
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

/* With its settings from the start, since a cluster's policy may admit no namespace without. */
static json_object *new_namespace(struct job *job, json_object *instance, json_object *pool,
                                  bool shared)
{
    struct arena *arena = job->arena;
    struct address address = {.name = object_namespace(instance)};
    json_object *namespace =
        marked(arena, kind_new_object(arena, KIND_NAMESPACE, address), instance, shared);

    if (shared)
        object_set_annotation(namespace, ANNOTATION_MADE_FOR_POOL, object_name(pool));
    return namespace_settings_lay_on(arena, namespace,
                                     namespace_settings_choose(pool, job->config));
}

bool namespaces_provide(struct job *job, json_object *instance, json_object *pool, bool shared,
                        bool *usable_r)
{
    struct arena *arena = job->arena;
    struct address address = {.name = object_namespace(instance)};
    json_object *namespace;

    if (!namespaces_read(job, instance, LIVE, &namespace))
        return false;
    if (!namespace) {
        if (!store_create(job, KIND_NAMESPACE, new_namespace(job, instance, pool, shared),
                          &namespace))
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

bool namespaces_find_unused(struct job *job, json_object *instance, json_object **namespace_r)
{
    json_object *namespace, *existing, *record;

    *namespace_r = NULL;
    if (!namespaces_read(job, instance, LIVE, &namespace))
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
