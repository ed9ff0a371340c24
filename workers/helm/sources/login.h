/*
 * Logins for sources: read from Secrets in the operator's namespace, and handed to helm and git in
 * files that exist only in this worker's memory, until the job ends.
 *
 * A login is {username, password, token, sshKey, knownHosts, registryConfigFile}, as far as given.
 */
#pragma once

#include "workers/job.h"

/* Resolves a definition's `credentials`. Sets `login_r` to NULL if they name no Secret. */
bool login_read(struct job *job, json_object *credentials, json_object **login_r);

/*
 * Variables with which helm knows `repositories`, an array of {name, url, insecure}, and sends the
 * username and password to `host` alone. NULL on failure. `login` and `host` may be NULL.
 */
json_object *login_for_helm(struct job *job, json_object *login, const char *host,
                            json_object *repositories);

/* Variables with which git uses this login for `remote`, and none of the operator's user. */
json_object *login_for_git(struct job *job, json_object *login, const char *remote);
