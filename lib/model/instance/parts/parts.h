/* The objects that the operator makes for an instance. Builders only: nothing here is applied. */
#pragma once

#include "lib/model/api/kinds.h"

struct address part_address(struct arena *arena, json_object *instance, const char *part);

/* An empty part, labelled as the instance's. A NULL `part` gives it the instance's own name. */
json_object *part_new(struct arena *arena, enum kind kind, json_object *instance, const char *part);

/* `values` maps keys to plain text. */
json_object *part_secret(struct arena *arena, json_object *instance, const char *part,
                         json_object *values);

/* A new random login for PART_INITIAL_ADMIN, PART_POSTGRESQL or PART_REDIS. */
json_object *part_generated_secret(struct arena *arena, json_object *instance, const char *part);

json_object *part_volume_claim(struct arena *arena, json_object *instance, const char *part,
                               const char *size, const char *storage_class,
                               const char *access_mode);

/* For PART_POSTGRESQL and PART_REDIS. */
json_object *part_server(struct arena *arena, json_object *instance, const char *part,
                         const char *image, bool running);
json_object *part_server_service(struct arena *arena, json_object *instance, const char *part);

/* What the before-starting hook runs. */
json_object *part_start_script(struct arena *arena, json_object *instance, json_object *effective,
                               json_object *record);

json_object *part_ingress(struct arena *arena, json_object *instance, json_object *effective);

/* What lets helm work in the instance's namespace, and nowhere else. */
json_object *part_release_rights(struct arena *arena, json_object *instance);
