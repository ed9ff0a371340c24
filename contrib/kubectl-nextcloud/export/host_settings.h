/* What the host has put into a Nextcloud, and so must not leave with the tenant. */
#pragma once

#include "lib/model/instance/record.h"

/*
 * All that the operator has set: {system: [KEY], apps: {APP: {KEY: true}}, providers: [NAME]}.
 * A key that the tenant's `claim` states has that text in place of `true`, and may leave with just
 * that value: the database may still hold the host's. `claim` may be NULL.
 */
json_object *host_settings_of(struct arena *arena, const struct occ_done *done, json_object *claim);
