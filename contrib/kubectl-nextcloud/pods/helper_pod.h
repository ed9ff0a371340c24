/* A pod that does nothing but wait for the plugin's commands. Errors go to the session. */
#pragma once

#include "contrib/kubectl-nextcloud/pods/container.h"

/*
 * The manifest, for the caller to add to: conf/pods/helper.yaml. It has one container, in which
 * only /tmp can be written. The image needs `sh` and `sleep`.
 */
json_object *helper_pod_build(struct arena *arena, struct address address, const char *image);
json_object *helper_pod_container(json_object *pod);

/*
 * Gives it the ids that its namespace assigns, if it does.
 * Replaces a helper of that name that an earlier run has left, and waits until the new one runs.
 * It is deleted when the arena dies, which must not be the session's own, so from here on Ctrl-C is
 * caught (see container.h). If the plugin is killed, it ends after half an hour without a command.
 */
const struct container *helper_pod_start(struct arena *arena, struct session *session,
                                         json_object *pod);

/* What keeps a pod from running, or NULL. */
const char *helper_pod_obstacle(struct arena *arena, json_object *pod, bool *is_final_r);
