/* Apps: what a spec declares, and how occ's list compares. */
#pragma once

#include "lib/base/json.h"

#define APP_OIDC "user_oidc" /* reserved: spec.oidc drives it */

/* Nothing in such an id means anything to a shell or to occ's options. */
bool apps_id_is_valid(const char *id);

/* Refuses an id that is none, and one that is declared both enabled and disabled. */
bool apps_validate(json_object *spec, struct error *error);

/* A map from app id to whether it is to be enabled, without APP_OIDC. NULL without spec.apps. */
json_object *apps_declared(struct arena *arena, json_object *spec);

/* The entries of spec.apps and spec.apps.custom, without APP_OIDC. */
long apps_count(json_object *spec);
bool apps_name_reserved(json_object *spec);

/* Such a map, which may be NULL, with APP_OIDC added if `oidc` says anything about it. */
json_object *apps_with_oidc(struct arena *arena, json_object *declared, json_object *oidc);

/* The typed apps' fields as {APP: {KEY: text}}. The secrets are Talk's, and may be NULL. */
json_object *apps_settings(struct arena *arena, json_object *apps, const char *turn_secret,
                           const char *signaling_secret);
bool apps_setting_is_secret(const char *app, const char *key);

/* PHP to run ahead of an occ command, so that no app loses its limit to groups. */
const char *apps_keep_limits_code(void);

/* `listed` is the JSON of `occ app:list`. */
bool apps_list_is_sound(json_object *listed);
bool apps_is_enabled(json_object *listed, const char *id);

/* {installed, missing, disabled}, each a sorted list of ids. */
json_object *apps_compare(struct arena *arena, json_object *declared, json_object *listed);

/* The strings of one list that are not in the other. */
json_object *apps_without(struct arena *arena, json_object *ids, json_object *left_out);
