/* The objects that create and occ send, from the command line. NULL for one that makes no sense. */
#pragma once

#include "contrib/kubectl-nextcloud/options.h"

/* A Nextcloud, without its namespace. */
json_object *build_objects_claim(struct arena *arena, const struct options *options,
                                 struct error *error);

/* A NextcloudCommand, without its namespace and target. */
json_object *build_objects_command(struct arena *arena, const struct options *options,
                                   double timeout, struct error *error);
