/*
 * The operator's configuration: a JSON tree in which every key is present and has its proper
 * type. conf/nextcloud-operator.yaml describes the keys.
 */
#pragma once

#include "lib/base/json.h"

/* `name` stands for the text in errors, which read "NAME:LINE: cause; cure". */
json_object *config_parse(struct arena *arena, const char *name, const char *text,
                          struct error *error);

double config_seconds(json_object *config, const char *path);
