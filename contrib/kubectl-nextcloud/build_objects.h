/* The objects that the verbs send, from the command line. NULL for one that makes no sense. */
#pragma once

#include "contrib/kubectl-nextcloud/options.h"

/* A Nextcloud, without its namespace. */
json_object *build_objects_claim(struct arena *arena, const struct options *options,
                                 struct error *error);

/* A NextcloudCommand, without its namespace and target. */
json_object *build_objects_command(struct arena *arena, const struct options *options,
                                   double timeout, struct error *error);

/* The targetRef that names a Nextcloud or an instance. */
json_object *build_objects_target(struct arena *arena, json_object *subject);

/* A NextcloudBackup and a NextcloudRestore, without their namespace. Neither fails. */
json_object *build_objects_backup(struct arena *arena, const struct options *options,
                                  json_object *subject);
json_object *build_objects_restore(struct arena *arena, const struct options *options,
                                   json_object *subject, const char *snapshot);
