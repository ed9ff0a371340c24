/* Builders for the managed servers, and how one is doing. */
#include "lib/model/instance/parts/server.h"

#include "lib/base/embed.h"
#include "lib/base/text.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/apache.h"
#include "lib/model/instance/parts/pod_template.h"
#include "lib/model/instance/pods/pod_resources.h"

EMBED_FILE(postgresql_pod, "conf/pods/postgresql.yaml");
EMBED_FILE(redis_pod, "conf/pods/redis.yaml");

enum { SERVER_ID = 999, ALPINE_POSTGRES_ID = 70 }; /* in the official images */

const struct server_type server_postgresql = {postgresql_pod, 5432, "database.postgres.resources"};
const struct server_type server_redis = {redis_pod, 6379, "redis.resources"};

/* An image that once started as root has given its files to this user. */
static struct pod_owner owner_in(const struct part *part, const char *image)
{
    bool is_alpine_postgresql = part->server == &server_postgresql && text_matches(image, "alpine");
    long id = is_alpine_postgresql ? ALPINE_POSTGRES_ID : SERVER_ID;

    return (struct pod_owner){id, id};
}

static json_object *pull_secrets_of(struct arena *arena, const struct part_facts *facts)
{
    json_object *references = json_build(arena, "[]");

    json_each (name,
               pod_template_pull_secrets(arena, object_name(facts->instance), facts->effective))
        json_append(references, json_build(arena, "{name: %p}", name));
    json_each (name, json_at(facts->effective, "helm.values.image.pullSecrets"))
        json_append(references, json_build(arena, "{name: %p}", name));
    return json_count(references) ? references : NULL;
}

static json_object *pod_of(struct arena *arena, const struct part *part,
                           const struct part_facts *facts)
{
    const char *image = json_text(facts->record->images, part->name);
    struct pod_owner owner = pod_owner_or(facts->record->assigned, owner_in(part, image));
    json_object *settings = json_build(
        arena,
        "{instance: %s, name: %s, image: %s, port: %d, user: %ld, group: %ld, pullSecrets: %p,"
        " maxConnections: %s}",
        object_name(facts->instance), part_address(arena, facts->instance, part->name).name, image,
        part->server->port, owner.user, owner.group, pull_secrets_of(arena, facts),
        text_format(arena, "max_connections=%ld", apache_database_connections(facts->effective)));
    json_object *pod =
        pod_template_fill(arena, part->server->pod_template,
                          json_merge(arena, json_at(facts->effective, "scheduling"), settings));
    json_object *container = json_element(json_at(pod, "spec.containers"), 0);

    json_put(container, "resources",
             pod_resources_complete(arena, json_at(container, "resources"),
                                    json_at(facts->effective, part->server->resources_field)));
    return pod;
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

struct address server_pod_address(struct arena *arena, json_object *stateful_set)
{
    return (struct address){object_namespace(stateful_set),
                            text_format(arena, "%s-0", object_name(stateful_set))};
}
