/* What the host has put into a Nextcloud, and so must not leave with the tenant. */
#pragma once

#include "lib/model/instance/record.h"

/*
 * {system: [KEY], apps: {APP: [KEY]}, providers: [NAME]}: all that the operator has set, but for
 * the apps' settings that the tenant's own `claim` states. That may be NULL.
 */
json_object *host_settings_of(struct arena *arena, const struct occ_done *done, json_object *claim);
