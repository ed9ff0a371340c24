/*
 * The one holder of the cluster's credentials. It rereads files that rotate and reruns an exec
 * plugin before its answer expires; watches and workers get the result.
 */
#pragma once

#include "supervisor/supervisor.h"

/* `source` is borrowed. Fails if its files cannot be read. It dies with the arena. */
struct credentials *credentials_start(struct arena *arena, struct supervisor *supervisor,
                                      json_object *source, struct error *error);

/* Borrowed until the loop turns; NULL until a plugin has answered for the first time. */
json_object *credentials_access(const struct credentials *credentials);

/* Grows each time the access changes. */
unsigned credentials_revision(const struct credentials *credentials);

/* Tells it of a 401. */
void credentials_rejected(struct credentials *credentials);
