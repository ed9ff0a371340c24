/* spec.quota, as Nextcloud's settings. */
#pragma once

#include "lib/base/json.h"

/* In the form of settings.h; NULL if the spec or layer sets no quota. */
json_object *quota_settings(struct arena *arena, json_object *spec);
