/*
 * Changing the admin's password where it comes from: in the Secret of the spec, or in the generated
 * one. The operator then applies it in its turn, and a restore does not bring the old one back.
 */
#pragma once

#include "contrib/kubectl-nextcloud/exit_code.h"
#include "contrib/kubectl-nextcloud/session.h"

/* Returns once Nextcloud has it. One that Nextcloud refuses is taken out of the Secret again. */
int admin_password_change(struct session *session, json_object *subject, const char *password);
