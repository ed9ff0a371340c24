/* The verb credentials: a Nextcloud's admin login. */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

int credentials_run(struct session *session);

/* {url, username, password, secret} of the admin; NULL on failure. */
json_object *credentials_read(struct session *session, json_object *subject);

/* Prints such a login, which may lack the password. */
void credentials_show(struct session *session, json_object *login);
