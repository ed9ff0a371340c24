/* Why the image's first install fails. It says so only in its log. */
#pragma once

#include "lib/model/instance/obstacles/obstacle.h"

/* A pattern for how PostgreSQL and MySQL refuse a login. */
#define INSTALL_LOGIN_REFUSED \
    "authentication failed for user|no pg_hba.conf entry|\\[1045] Access denied"

/* `log` is the end of the container's, or NULL. None of it is quoted, since it may hold a login. */
struct obstacle install_obstacle_in_log(const char *log);

/* Why an earlier run of this container has left the install unfinished, or NULL. */
const char *install_obstacle_explain_end(json_object *container_status, const char *earlier_log);
