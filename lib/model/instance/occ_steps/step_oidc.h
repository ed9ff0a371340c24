/* The step that sets the OpenID Connect provider which the spec names, and retires our others. */
#pragma once

#include "lib/model/instance/occ_steps/occ_dialog.h"

/*
 * It needs `listed` if `oidc` is enabled. A provider that cannot be set is only reported; it fails
 * if one that has left the spec may still be there.
 */
bool step_oidc_apply(struct occ_dialog *dialog, json_object *oidc);

/* Whether there is a provider, and the spec lets Nextcloud call local addresses. */
bool step_oidc_allows_local(const struct occ_wanted *wanted);
