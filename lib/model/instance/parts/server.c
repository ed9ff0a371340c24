/* Builders for the managed servers, and how one is doing. */
#include "lib/model/instance/parts/server.h"

#include "lib/base/embed.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/parts/pod_template.h"

EMBED_FILE(postgresql_pod, "conf/pods/postgresql.yaml");
EMBED_FILE(redis_pod, "conf/pods/redis.yaml");

const struct server_type server_postgresql = {postgresql_pod, 5432};
const struct server_type server_redis = {redis_pod, 6379};

static json_object *pod_of(struct arena *arena, const struct part *part,
                           const struct part_facts *facts)
{
    return pod_template_fill(arena, part->server->pod_template,
                             json_build(arena, "{instance: %s, name: %s, image: %p, port: %d}",
                                        object_name(facts->instance),
                                        part_address(arena, facts->instance, part->name).name,
                                        json_member(facts->record->images, part->name),
                                        part->server->port));
}

/* A StatefulSet's selector cannot change, so it has no other label that a pod may get. */
static json_object *selector_of(struct arena *arena, json_object *pod)
{
    return json_build(arena, "{%s: %s, %s: %s}", LABEL_INSTANCE, object_label(pod, LABEL_INSTANCE),
                      LABEL_COMPONENT, object_label(pod, LABEL_COMPONENT));
}

json_object *server_with_pod(struct arena *arena, json_object *instance, const char *name,
                             json_object *pod, long replicas)
{
    json_object *server = part_new(arena, KIND_STATEFUL_SET, instance, name);

    object_set_annotation(server, ANNOTATION_DIGEST, json_digest(arena, pod));
    json_put(
        server, "spec",
        json_build(arena,
                   "{replicas: %ld, serviceName: %s, selector: {matchLabels: %p}, template: %p}",
                   replicas, object_name(server), selector_of(arena, pod), pod));
    return server;
}

json_object *server_stateful_set(struct arena *arena, const struct part *part,
                                 const struct part_facts *facts)
{
    return server_with_pod(arena, facts->instance, part->name, pod_of(arena, part, facts),
                           json_integer(facts->effective, "replicas", 1) > 0);
}

json_object *server_service(struct arena *arena, const struct part *part,
                            const struct part_facts *facts)
{
    json_object *service = part_new(arena, part->kind, facts->instance, part->name);

    json_put(service, "spec",
             json_build(arena, "{selector: %p, ports: [{name: %s, port: %d}]}",
                        selector_of(arena, pod_of(arena, part, facts)), part->name,
                        part->server->port));
    return service;
}

bool server_has_pod(struct arena *arena, json_object *stateful_set, json_object *pod)
{
    return text_equal(object_annotation(stateful_set, ANNOTATION_DIGEST), json_digest(arena, pod));
}

bool server_is_ready(json_object *stateful_set)
{
    return json_integer(stateful_set, "status.readyReplicas", 0) > 0;
}

bool server_has_older_pod(json_object *stateful_set)
{
    return json_integer(stateful_set, "status.observedGeneration", 0) <
               object_generation(stateful_set) ||
           json_integer(stateful_set, "status.updatedReplicas", 0) == 0;
}

bool server_has_rolled_out(json_object *stateful_set)
{
    if (json_integer(stateful_set, "spec.replicas", 1) == 0)
        return true;
    return !server_has_older_pod(stateful_set) && server_is_ready(stateful_set) &&
           text_equal(json_text(stateful_set, "status.currentRevision"),
                      json_text(stateful_set, "status.updateRevision"));
}
