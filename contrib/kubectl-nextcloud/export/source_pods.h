/* The pods in which a release of the chart is read. Errors go to the session. */
#pragma once

#include "contrib/kubectl-nextcloud/pods/container.h"

json_object *source_pods_find_deployment(struct session *session, struct address release);

/* A container with Nextcloud's files and variables: its own, or a helper's if it has no replicas.
 */
const struct container *source_pods_nextcloud(struct arena *arena, struct session *session,
                                              json_object *deployment);

/* A helper with the client of this `database`: postgresql or mysql. */
const struct container *source_pods_client(struct arena *arena, struct session *session,
                                           json_object *deployment, const char *database);

/* The manifest of the first one's helper. */
json_object *source_pods_build_reader(struct arena *arena, json_object *deployment);
