/* Why a pod that is not ready does not run. */
#pragma once

#include "lib/model/instance/obstacles/obstacle.h"

/*
 * From its status. `published` is the message of the instance's condition Ready, or NULL. The
 * kubelet falls silent about a cause each time it tries again, and then the published one stands.
 */
struct obstacle pod_obstacle_in_status(struct arena *arena, json_object *pod,
                                       const char *published);

/* When the last of its containers started; 0 unless all of them run. */
time_t pod_obstacle_running_since(json_object *pod);

/* Whether it has a node but no sandbox, which is when only its events can say why. */
bool pod_obstacle_needs_events(json_object *pod);
struct obstacle pod_obstacle_in_events(struct arena *arena, json_object *pod, json_object *events);

/* Whether the scheduler waits for one of its volumes. At first that is no obstacle. */
bool pod_obstacle_awaits_volume(json_object *pod);

/* Such as "Nextcloud's pod". */
const char *pod_obstacle_whose(struct arena *arena, json_object *pod);
