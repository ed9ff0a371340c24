/* The admin's login. */
#include <string.h>
#include <strings.h>

#include "lib/model/names.h"
#include "workers/occ/configure.h"

#define REJECTED "AdminRejected"

struct login {
    const char *username, *password, *email;
};

static bool read_login(struct configuration *configuration, const char *name, struct login *login_r)
{
    struct job *job = configuration->job;
    json_object *secret = configuration_secret(configuration, name);

    if (!secret)
        return false;
    *login_r = (struct login){secret_value(job->arena, secret, "username"),
                              secret_value(job->arena, secret, "password"),
                              secret_value(job->arena, secret, "email")};
    return (login_r->username && login_r->password) ||
           refuse(&job->error, "SecretKeyMissing",
                  "the Secret %s lacks username or password; put them back", name);
}

static bool read_initial_login(struct configuration *configuration, struct login *login_r)
{
    struct job *job = configuration->job;
    return read_login(configuration,
                      part_name(job->arena, object_name(job->object), PART_INITIAL_ADMIN), login_r);
}

bool admin_warm_up(struct configuration *configuration)
{
    struct login initial;

    /* It is about to be replaced. */
    if (!text_equal(json_text(configuration->setup, "admin.digest"),
                    json_text(configuration->applied, "admin")))
        return true;
    return read_initial_login(configuration, &initial) &&
           occ_log_in(&configuration->occ, initial.username, initial.password);
}

static bool set_login(struct occ *occ, const struct login *login)
{
    const char *doing = "Nextcloud does not take the login in spec.admin.credentialsSecret";

    if (!occ_run_with_password(
            occ, login->password,
            TEXTS("user:add", "--password-from-env", "--group=admin", "--", login->username)))
        return false;
    if (occ_said(occ, "was created successfully"))
        return true;
    if (!strstr(occ->output, "already exists"))
        return occ_complain(occ, REJECTED, doing);

    if (!occ_run_with_password(
            occ, login->password,
            TEXTS("user:resetpassword", "--password-from-env", "--", login->username)))
        return false;
    if (!occ_said(occ, "Successfully reset password"))
        return occ_complain(occ, REJECTED, doing);
    return occ_run(occ, TEXTS("group:adduser", "--", "admin", login->username)) &&
           (occ->exit_code == 0 || occ_complain(occ, NULL, "cannot make the account an admin"));
}

static bool set_email(struct occ *occ, const struct login *login)
{
    if (!login->email)
        return true;
    return occ_run(occ, TEXTS("user:setting", "--", login->username, "settings", "email",
                              login->email)) &&
           (occ->exit_code == 0 || occ_complain(occ, REJECTED, "cannot set the admin's email"));
}

/* Deleting an account deletes its files, so only one that nobody has been given may go. */
static bool retire_initial_admin(struct configuration *configuration, const struct login *successor)
{
    struct occ *occ = &configuration->occ;
    struct login initial;

    if (json_flag(configuration->applied, "inUse", false))
        return true;
    if (!read_initial_login(configuration, &initial))
        return false;
    if (strcasecmp(initial.username, successor->username) == 0)
        return true;
    return occ_run(occ, TEXTS("user:delete", "--", initial.username)) &&
           (occ_said(occ, "was deleted") || occ_said(occ, "does not exist") ||
            occ_complain(occ, NULL, "cannot delete the initial admin"));
}

bool admin_apply(struct configuration *configuration)
{
    json_object *wanted = json_at(configuration->setup, "admin");
    struct occ *occ = &configuration->occ;
    struct login login;

    if (text_equal(json_text(wanted, "digest"), json_text(configuration->applied, "admin")))
        return true;
    if (!read_login(configuration, json_text(wanted, "secret"), &login) ||
        !set_login(occ, &login) || !set_email(occ, &login) ||
        !retire_initial_admin(configuration, &login) ||
        !occ_log_in(occ, login.username, login.password))
        return false;
    json_put(configuration->applied, "admin", json_at(wanted, "digest"));
    return configuration_save(configuration);
}
