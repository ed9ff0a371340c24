/* What every Kubernetes object has: metadata and conditions. All readers take NULL. */
#pragma once

#include <time.h>

#include "lib/base/json.h"
#include "lib/kube/condition.h"
#include "lib/kube/key.h"

#define ANNOTATION_LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

const char *object_name(json_object *object);
const char *object_namespace(json_object *object);
const char *object_uid(json_object *object);
long object_generation(json_object *object);
time_t object_created(json_object *object);
bool object_is_terminating(json_object *object);

const char *object_key(struct arena *arena, json_object *object);
struct address object_address(json_object *object);

/* A NULL value removes. */
const char *object_label(json_object *object, const char *key);
const char *object_annotation(json_object *object, const char *key);
void object_set_label(json_object *object, const char *key, const char *value);
void object_set_annotation(json_object *object, const char *key, const char *value);

bool object_has_finalizer(json_object *object, const char *finalizer);
void object_set_finalizer(json_object *object, const char *finalizer, bool present);

json_object *object_condition(json_object *object, const char *type);
