/*
 * What in helm.values works only as root. The chart alone starts every container as its image says,
 * and we start none as root, so a command such as apt-get would keep the pod from starting.
 */
#pragma once

#include "lib/base/json.h"

#define EXTRA_CONTAINER_LISTS "nextcloud.extraInitContainers", "nextcloud.extraSidecarContainers"

/* Whether a security context asks for root. */
bool root_needs_context_asks(json_object *context);

/* Adds an objection for each such command whose container has no user stated. */
void root_needs_find(json_object *values, json_object *objections);

/* Gives root to just those containers. Only an instance that has kept such values has any. */
void root_needs_grant(struct arena *arena, json_object *values);
