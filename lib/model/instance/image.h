/*
 * The images of spec.theming. Each comes from a ConfigMap that is found as a Secret would be
 * (secret_access.h). The instance uses only its own copy: a Secret INSTANCE-image-NAME, since the
 * cache keeps a digest of those and not their bytes.
 */
#pragma once

#include "lib/base/json.h"
#include "lib/base/text.h"

#define IMAGE_NAMES TEXTS("logo", "favicon", "background")
#define IMAGE_COPY_KEY "image"

/* As in reference.h, but each purpose is one of IMAGE_NAMES, and each name is {configMap, key}. */
json_object *image_references(struct arena *arena, json_object *effective);

/* The image in base64. Refuses, by the field's name, a key that is absent or holds no image. */
const char *image_take(struct arena *arena, json_object *reference, json_object *config_map,
                       struct error *error);

/* Which part of the instance the copy is. */
const char *image_copy_part(struct arena *arena, const char *name);
