/*
 * What makes the chart's pods meet Pod Security `restricted`: their security contexts, and what the
 * official image needs in order to start without root.
 */
#pragma once

#include "lib/model/instance/pods/pod_owner.h"

/*
 * Completes `values`, which already have the user's. Whatever those say of a security context
 * stands, and where they ask for root, Nextcloud's pod is left as the chart makes it.
 */
void confinement_add(struct arena *arena, json_object *values, struct pod_owner assigned);
