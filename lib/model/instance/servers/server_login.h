/*
 * The logins to servers that the operator does not manage: what follows from a Secret's checked
 * keys. Each function that takes a `login` adds to it, and reads its own result the same way again.
 */
#pragma once

#include "lib/base/json.h"

/* Each sets serverHost, serverPort and address. A refusal names the key, and never a value. */
bool server_login_for_database(struct arena *arena, json_object *effective, json_object *login,
                               struct error *error);
bool server_login_for_redis(struct arena *arena, json_object *effective, json_object *login,
                            struct error *error);
bool server_login_for_bucket(struct arena *arena, json_object *effective, json_object *login,
                             struct error *error);

/* A name without a dot means a Service beside the Secret, so it gets the Secret's namespace. */
void server_login_qualify(struct arena *arena, json_object *login, const char *namespace);

/* Refuses what only the first install cannot take. `logins` are by purpose. */
bool server_login_check_for_install(json_object *logins, struct error *error);

/* Returns the name of "NAME" or "NAME:PORT", and sets `port` only for the second. */
const char *server_login_split(struct arena *arena, const char *host, const char **port);
