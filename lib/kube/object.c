/* Metadata, selectors and conditions. */
#include "lib/kube/object.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/base/timestamp.h"

const char *object_name(json_object *object)
{
    return json_text(object, "metadata.name");
}

const char *object_namespace(json_object *object)
{
    return json_text(object, "metadata.namespace");
}

const char *object_uid(json_object *object)
{
    return json_text(object, "metadata.uid");
}

long object_generation(json_object *object)
{
    return json_integer(object, "metadata.generation", 0);
}

time_t object_created(json_object *object)
{
    time_t created;
    return timestamp_parse(json_text(object, "metadata.creationTimestamp"), &created) ? created : 0;
}

bool object_is_terminating(json_object *object)
{
    return json_at(object, "metadata.deletionTimestamp");
}

const char *object_key(struct arena *arena, json_object *object)
{
    return key_join(arena, object_namespace(object), object_name(object));
}

struct address object_address(json_object *object)
{
    return (struct address){object_namespace(object), object_name(object)};
}

const char *object_label(json_object *object, const char *key)
{
    return json_text(json_member(json_at(object, "metadata.labels"), key), "");
}

const char *object_annotation(json_object *object, const char *key)
{
    return json_text(json_member(json_at(object, "metadata.annotations"), key), "");
}

static void set_in_map(json_object *object, const char *path, const char *key, const char *value)
{
    SCOPED_ARENA(arena);

    if (value && !json_at(object, path))
        json_set(object, path, json_build(arena, "{}"));
    json_put(json_at(object, path), key, json_string(arena, value));
}

void object_set_label(json_object *object, const char *key, const char *value)
{
    set_in_map(object, "metadata.labels", key, value);
}

void object_set_annotation(json_object *object, const char *key, const char *value)
{
    set_in_map(object, "metadata.annotations", key, value);
}

bool object_has_finalizer(json_object *object, const char *finalizer)
{
    return json_find(json_at(object, "metadata.finalizers"), "", finalizer);
}

void object_set_finalizer(json_object *object, const char *finalizer, bool present)
{
    SCOPED_ARENA(arena);
    json_object *finalizers = json_build(arena, "[%s]", present ? finalizer : NULL);

    if (object_has_finalizer(object, finalizer) == present)
        return;
    json_each (other, json_at(object, "metadata.finalizers"))
        if (!text_equal(json_text(other, ""), finalizer))
            json_append(finalizers, other);
    json_set(object, "metadata.finalizers", finalizers);
}

json_object *object_condition(json_object *object, const char *type)
{
    return json_find(json_at(object, "status.conditions"), "type", type);
}
