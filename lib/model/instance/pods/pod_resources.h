/* Requests and limits. Every container has both, or a quota on limits would refuse its pod. */
#pragma once

#include "lib/base/json.h"

/* `given` over `defaults`. A default gives way where a request would exceed its limit. */
json_object *pod_resources_complete(struct arena *arena, json_object *defaults, json_object *given);

/* The first key of the ResourceQuota that has no room left for a pod with these; or NULL. */
const char *pod_resources_find_shortage(json_object *resources, json_object *quota);

/*
 * Those of a cron pod, from Nextcloud's. It has to fit on Nextcloud's node, where the scheduler
 * keeps no room for it, so it asks for little.
 */
json_object *pod_resources_of_cron(struct arena *arena, json_object *of_nextcloud);
