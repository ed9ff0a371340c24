/* create --from-values. A failure is in the session's error. */
#pragma once

#include "contrib/kubectl-nextcloud/session.h"

/*
 * Lays the file of the flag under the claim's spec, says what was not carried over, and returns the
 * Secrets that go with the claim. Without the flag, there are none.
 */
json_object *from_values_complete(struct session *session, json_object *claim);

/* One that is there already must have the same content, as after an interrupted run. */
bool from_values_create_secrets(struct session *session, json_object *secrets, bool is_dry_run);

/* As YAML documents, or for -o json as a List. */
void from_values_print(struct session *session, json_object *secrets, json_object *claim);
