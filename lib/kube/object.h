/* What every Kubernetes object has: metadata and conditions. All readers take NULL. */
#pragma once

#include <time.h>

#include "lib/base/json.h"

#define ANNOTATION_LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

const char *object_name(json_object *object);
const char *object_namespace(json_object *object);
const char *object_uid(json_object *object);
long object_generation(json_object *object);
time_t object_created(json_object *object);
bool object_is_terminating(json_object *object);

/* A key is "namespace/name", or the name alone where there is no namespace. */
const char *key_join(struct arena *arena, const char *namespace, const char *name);
const char *object_key(struct arena *arena, json_object *object);

struct address {
    const char *namespace, *name;
};

/* NULL gives an address without a name, at which nothing is ever found. */
struct address key_split(struct arena *arena, const char *key);
struct address object_address(json_object *object);

/* A NULL value removes. */
const char *object_label(json_object *object, const char *key);
const char *object_annotation(json_object *object, const char *key);
void object_set_label(json_object *object, const char *key, const char *value);
void object_set_annotation(json_object *object, const char *key, const char *value);

bool object_has_finalizer(json_object *object, const char *finalizer);
void object_set_finalizer(json_object *object, const char *finalizer, bool present);

/* `selector` has matchLabels and matchExpressions. */
bool selector_matches(json_object *selector, json_object *labels);

json_object *object_condition(json_object *object, const char *type);
bool condition_is_true(json_object *condition);
enum reason condition_reason(json_object *condition);
bool condition_has_reason(json_object *condition, enum reason reason);

/* The Secret's value under `key`, decoded; NULL if it is absent or holds a NUL. */
const char *secret_value(struct arena *arena, json_object *secret, const char *key);
