/* How pods reach an external database or Redis, beyond its address and password. */
#pragma once

#include "lib/base/json.h"

/* Adds to the chart's values. `logins` are by purpose, and no secret of theirs gets there. */
void server_values_add(struct arena *arena, json_object *values, const char *instance,
                       json_object *logins);

/*
 * The variables that tell a pod how to encrypt its connection to the database. DB_SSLMODE and
 * DB_SSLROOTCERT are for our scripts. An authority of the Secret's is in the volume
 * VOLUME_DATABASE.
 */
json_object *server_values_for_database(struct arena *arena, const char *type, json_object *login);
