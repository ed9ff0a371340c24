/*
 * Settings: {system: {KEY: VALUE}, apps: {APP: {KEY: VALUE}}, defaults: {KEY: VALUE}}. A default is
 * for a system key that is absent. It never becomes ours, so an admin's own value stays.
 */
#pragma once

#include "lib/base/json.h"

/* The system settings that every instance has, unless somebody has chosen others. */
json_object *settings_defaults(struct arena *arena);

/* The system settings for the mail server that this Secret describes. */
json_object *settings_for_mail(struct arena *arena, json_object *secret);

struct settings_facts {
    json_object *wanted;
    json_object *keys_before; /* as the last change has left them, even if it was cut off */
    const char *url;          /* NULL without a host */
    bool has_redis, is_spare;
};

struct settings_change {
    json_object *system, *apps; /* to import; a null deletes a key that is no longer wanted */

    /* The keys that are ours, each with `true` for its value, so that they hold no secret. */
    json_object *keys_meanwhile, *keys_afterwards;
};

struct settings_change settings_diff(struct arena *arena, const struct settings_facts *facts);
