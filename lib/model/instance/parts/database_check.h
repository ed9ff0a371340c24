/*
 * The look into an external database before the first install. Installing into one that holds a
 * Nextcloud would open the former tenant's accounts. It is a Job beside the instance, since only
 * there does the database's name mean what it means to Nextcloud.
 */
#pragma once

#include "lib/kube/object.h"

/* `values` are the chart's, for the image and the nodes. The login is in a Secret of its name. */
json_object *database_check_job(struct arena *arena, json_object *instance, const char *type,
                                json_object *values);

enum database_finding {
    DATABASE_PENDING,
    DATABASE_EMPTY,
    DATABASE_NOT_EMPTY,
    DATABASE_UNREACHABLE, /* or the look has failed in any other way */
};

/* `pods` are all of the instance's. Sets `cause_r` with DATABASE_UNREACHABLE. */
enum database_finding database_check_finding(struct arena *arena, json_object *job,
                                             json_object *pods, const char **cause_r);
