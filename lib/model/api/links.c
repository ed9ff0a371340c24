/* How objects point at each other. */
#include "lib/model/api/links.h"

#include "lib/model/api/names.h"
#include "lib/model/application/application.h"
#include "lib/model/instance/command.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/spec.h"

static const char *instance_of(struct arena *arena, enum kind kind, json_object *object)
{
    if (kind == KIND_LOCK || kind == KIND_NAMESPACE)
        return object_annotation(object, ANNOTATION_INSTANCE);
    if (kind == KIND_COMMAND)
        return command_is_finished(object)
                   ? NULL
                   : key_join(arena, json_text(object, "status.instanceRef.namespace"),
                              json_text(object, "status.instanceRef.name"));
    /* Only its own namespace, so that nobody can plant a part in another's instance. */
    return key_join(arena, object_namespace(object), object_label(object, LABEL_INSTANCE));
}

static const char *claim_of(struct arena *arena, enum kind kind, json_object *object)
{
    if (kind == KIND_CLAIM)
        return object_key(arena, object);
    if (kind == KIND_INSTANCE && instance_is_retained(object))
        return object_annotation(object, ANNOTATION_BIND_TO);
    return object_annotation(object, ANNOTATION_CLAIM);
}

static const char *profile_of(enum kind kind, json_object *object)
{
    if (kind == KIND_POOL)
        return spec_profile_name(json_at(object, "spec.template.spec"));
    return kind == KIND_CLAIM || kind == KIND_INSTANCE ? spec_profile_name(json_at(object, "spec"))
                                                       : NULL;
}

static json_object *hosts_of(struct arena *arena, json_object *ingress)
{
    json_object *hosts = json_build(arena, "[]");

    json_each (rule, json_at(ingress, "spec.rules"))
        if (json_text(rule, "host") && !json_find(hosts, "", json_text(rule, "host")))
            json_append(hosts, json_at(rule, "host"));
    return hosts;
}

static const char *single_target(struct arena *arena, enum kind kind, json_object *object,
                                 enum link link)
{
    const char *pool = kind == KIND_INSTANCE ? object_label(object, LABEL_POOL) : NULL;

    switch (link) {
    case LINK_ALL:
        return text_equal(kinds[kind].api_version, API_VERSION) ? "" : NULL;
    case LINK_INSTANCE:
        return instance_of(arena, kind, object);
    case LINK_CLAIM:
        return claim_of(arena, kind, object);
    case LINK_FORMER_CLAIM:
        return kind == KIND_INSTANCE && instance_is_due_to_be_erased(object)
                   ? object_annotation(object, ANNOTATION_CLAIM)
                   : NULL;
    case LINK_PROFILE:
        return profile_of(kind, object);
    case LINK_POOL:
        return pool;
    case LINK_SPARE_OF:
        return instance_is_spare(object) ? pool : NULL;
    case LINK_ASSIGNED_OF:
        return instance_is_assigned(object) ? pool : NULL;
    case LINK_SERVING_OF:
        return instance_is_assigned(object) && instance_is_ready(object) ? pool : NULL;
    case LINK_APPLICATION_DEFINITION:
        return kind == KIND_APPLICATION ? json_text(object, "spec.applicationRef.name") : NULL;
    case LINK_RELEASE:
        return kind == KIND_APPLICATION ? application_release(arena, object).name : NULL;
    case LINK_PHASE:
        return kind == KIND_INSTANCE ? json_text(object, "status.phase") : NULL;
    default:
        return NULL;
    }
}

json_object *link_targets(struct arena *arena, enum kind kind, json_object *object, enum link link)
{
    if (!object)
        return NULL;
    if (kind == KIND_INSTANCE && link == LINK_SECRET)
        return json_at(object, "status.dependencies.secrets");
    if (kind == KIND_INSTANCE && link == LINK_LOCK)
        return json_at(object, "status.dependencies.locks");
    if (kind == KIND_INSTANCE && link == LINK_INGRESS)
        return json_at(object, "status.dependencies.ingresses");
    if (kind == KIND_ANY_INGRESS)
        return link == LINK_HOST ? hosts_of(arena, object) : NULL;
    const char *target = single_target(arena, kind, object, link);
    return target ? json_build(arena, "[%s]", target) : NULL;
}
