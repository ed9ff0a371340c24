/* The record by string path, for the callers that do not use struct record yet. */
#pragma once

#include "lib/base/json.h"

bool record_check(json_object *record, struct error *error);
json_object *record_get(struct arena *arena, json_object *record, const char *key);
void record_put(json_object *record, const char *key, json_object *value);
const char *configuration_digest(struct arena *arena, json_object *setup, json_object *desired);
json_object *record_migrate(struct arena *arena, json_object *record, json_object *instance,
                            json_object *ingress);
bool record_needs_migration(json_object *record);
