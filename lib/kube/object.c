/* Metadata, selectors and conditions. */
#include "lib/kube/object.h"

#include <string.h>

#include "lib/base/clock.h"
#include "lib/base/crypto.h"
#include "lib/base/json_tree.h"
#include "lib/base/text.h"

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

const char *key_join(struct arena *arena, const char *namespace, const char *name)
{
    return namespace && name ? text_format(arena, "%s/%s", namespace, name) : name;
}

const char *object_key(struct arena *arena, json_object *object)
{
    return key_join(arena, object_namespace(object), object_name(object));
}

struct address key_split(struct arena *arena, const char *key)
{
    const char *slash = key ? strchr(key, '/') : NULL;

    if (!slash)
        return (struct address){NULL, key};
    return (struct address){text_copy(arena, key, (size_t)(slash - key)), slash + 1};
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

static bool expression_matches(json_object *expression, json_object *labels)
{
    const char *test = json_text(expression, "operator");
    const char *value = json_text(json_member(labels, json_text(expression, "key")), "");
    bool listed = json_find(json_at(expression, "values"), "", value);

    return (text_equal(test, "In") && listed) || (text_equal(test, "NotIn") && !listed) ||
           (text_equal(test, "Exists") && value) || (text_equal(test, "DoesNotExist") && !value);
}

bool selector_matches(json_object *selector, json_object *labels)
{
    json_object *required = json_at(selector, "matchLabels");

    json_each (expression, json_at(selector, "matchExpressions"))
        if (!expression_matches(expression, labels))
            return false;
    return !required || json_contains(labels, required);
}

json_object *object_condition(json_object *object, const char *type)
{
    return json_find(json_at(object, "status.conditions"), "type", type);
}

bool condition_is_true(json_object *condition)
{
    return text_equal(json_text(condition, "status"), "True");
}

enum reason condition_reason(json_object *condition)
{
    return reason_parse(json_text(condition, "reason"));
}

bool condition_has_reason(json_object *condition, enum reason reason)
{
    return text_equal(json_text(condition, "reason"), reason_name(reason));
}

const char *secret_value(struct arena *arena, json_object *secret, const char *key)
{
    const char *encoded = json_text(json_member(json_at(secret, "data"), key), "");
    size_t length = 0;
    const char *value = encoded ? base64_decode(arena, encoded, &length) : NULL;

    return value && strlen(value) == length ? value : NULL;
}
