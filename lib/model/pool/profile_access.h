/*
 * Which profiles a Nextcloud may name. A tenant can read every login that their instance gets, so
 * a profile that holds one is only for those to whom it is granted.
 */
#pragma once

#include "lib/base/json.h"

/*
 * Whether a claim's spec names no profile, the default one, one that the configuration lists, or
 * that of `given`: the spec of its pool's template or of its instance, or NULL.
 */
bool profile_access_is_granted(json_object *spec, json_object *given, json_object *config);

/* Refuses a NextcloudProfile that refers to a Secret or may hold a login. NULL passes. */
bool profile_access_check_open(json_object *profile, struct error *error);
