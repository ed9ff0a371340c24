/* The admin's login. */
#include <string.h>
#include <strings.h>

#include "lib/base/log.h"
#include "lib/kube/secret.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/occ_steps/accounts.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "workers/occ/configure/configure.h"
#include "workers/store.h"

#define NOT_TAKEN "Nextcloud does not take the login in spec.admin.credentialsSecret"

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
           refuse(&job->error, REASON_SECRET_KEY_MISSING,
                  "the Secret %s lacks username or password; put them back", name);
}

static bool read_initial_login(struct configuration *configuration, struct login *login_r)
{
    struct job *job = configuration->job;
    return read_login(configuration,
                      part_name(job->arena, object_name(job->object), PART_INITIAL_ADMIN), login_r);
}

/* A user's first login takes seconds. That it fails is only logged. */
static bool warm_up(struct occ *occ, const struct login *login)
{
    if (!occ_log_in(occ, login->username, login->password))
        return false;
    if (!occ_said(occ, " 207 "))
        log_warning("the admin's first login gave \"%.100s\", so theirs will be slow", occ->output);
    return true;
}

bool admin_warm_up(struct configuration *configuration)
{
    struct login initial;

    /* It is about to be replaced. */
    if (!text_equal(json_text(configuration->setup, "admin.digest"),
                    json_text(configuration->applied, "admin")))
        return true;
    return read_initial_login(configuration, &initial) && warm_up(&configuration->occ, &initial);
}

/* NULL if there is none. Nextcloud finds a name whatever its case. */
static bool read_account(struct occ *occ, const char *username, json_object **account_r)
{
    if (!occ_run(occ, TEXTS("user:info", "--output=json", "--", username)))
        return false;
    *account_r = occ->exit_code == 0 ? occ_output_json(occ->job->arena, occ->output) : NULL;
    return *account_r || strstr(occ->output, "user not found") ||
           occ_complain(occ, NO_REASON, "cannot read an admin's account");
}

static bool reset_password(struct occ *occ, const struct login *login)
{
    return occ_run_with_password(
               occ, login->password,
               TEXTS("user:resetpassword", "--password-from-env", "--", login->username)) &&
           (occ_said(occ, "Successfully reset password") ||
            occ_complain(occ, REASON_ADMIN_REJECTED, NOT_TAKEN));
}

static bool make_admin(struct occ *occ, const struct login *login)
{
    return occ_run(occ, TEXTS("group:adduser", "--", "admin", login->username)) &&
           (occ->exit_code == 0 ||
            occ_complain(occ, NO_REASON, "cannot make the account an admin"));
}

/*
 * An account that is no admin is somebody's, unless a user:add of ours was cut off halfway. Then it
 * has the Secret's password. That is tried only once, since wrong ones can lock its owner out.
 */
static bool take_existing(struct configuration *configuration, const struct login *login,
                          bool was_cut_off)
{
    struct job *job = configuration->job;
    struct occ *occ = &configuration->occ;
    json_object *account;

    if (!read_account(occ, login->username, &account))
        return false;
    if (account_is_admin(account))
        return reset_password(occ, login);
    if (was_cut_off) {
        if (!occ_log_in(occ, login->username, login->password))
            return false;
        if (occ_said(occ, " 207 "))
            return make_admin(occ, login);
        if (!text_matches(occ->output, "^HTTP/[.0-9]+ [234]"))
            return occ_complain(occ, NO_REASON, "cannot try the admin's login");
    }
    json_set(configuration->applied, "newAdmin.taken", json_boolean(job->arena, true));
    return configuration_save(configuration) &&
           refuse(&job->error, REASON_ADMIN_REJECTED,
                  "spec.admin.credentialsSecret names \"%s\", an existing account that is no "
                  "admin; use another username, or make that account an admin in Nextcloud first",
                  login->username);
}

static bool set_login(struct configuration *configuration, const struct login *login)
{
    struct occ *occ = &configuration->occ;
    json_object *applied = configuration->applied;
    const char *digest = json_text(configuration->setup, "admin.digest");
    bool tried_before = text_equal(json_text(applied, "newAdmin.digest"), digest);

    if (!tried_before)
        json_put(applied, "newAdmin", json_build(occ->job->arena, "{digest: %s}", digest));
    if (!configuration_save(configuration) ||
        !occ_run_with_password(
            occ, login->password,
            TEXTS("user:add", "--password-from-env", "--group=admin", "--", login->username)))
        return false;
    if (occ_said(occ, "was created successfully"))
        return true;
    if (!strstr(occ->output, "already exists"))
        return occ_complain(occ, REASON_ADMIN_REJECTED, NOT_TAKEN);
    return take_existing(configuration, login,
                         tried_before && !json_flag(applied, "newAdmin.taken", false));
}

static bool set_email(struct occ *occ, const struct login *login)
{
    if (!login->email)
        return true;
    return occ_run(occ, TEXTS("user:setting", "--", login->username, "settings", "email",
                              login->email)) &&
           (occ->exit_code == 0 ||
            occ_complain(occ, REASON_ADMIN_REJECTED, "cannot set the admin's email"));
}

/* Deleting an account deletes its files, so only one that nobody has been given may go. */
static bool retire_initial_admin(struct configuration *configuration, const struct login *successor)
{
    struct job *job = configuration->job;
    struct occ *occ = &configuration->occ;
    struct address claim = key_split(job->arena, object_annotation(job->object, ANNOTATION_CLAIM));
    struct initial_admin_facts facts = {.instance = job->object, .applied = configuration->applied};
    struct login initial;

    if (json_flag(configuration->applied, "inUse", false))
        return true;
    if (!read_initial_login(configuration, &initial))
        return false;
    if (strcasecmp(initial.username, successor->username) == 0)
        return true;
    if (!read_account(occ, initial.username, &facts.account) ||
        (claim.namespace && !store_read(job, KIND_CLAIM, claim, LIVE, &facts.claim)))
        return false;
    if (!initial_admin_is_unused(&facts))
        return true;
    return occ_run(occ, TEXTS("user:delete", "--", initial.username)) &&
           (occ_said(occ, "was deleted") || occ_said(occ, "does not exist") ||
            occ_complain(occ, NO_REASON, "cannot delete the initial admin"));
}

bool admin_apply(struct configuration *configuration)
{
    json_object *wanted = json_at(configuration->setup, "admin");
    struct occ *occ = &configuration->occ;
    struct login login;

    if (text_equal(json_text(wanted, "digest"), json_text(configuration->applied, "admin")))
        return true;
    if (!read_login(configuration, json_text(wanted, "secret"), &login) ||
        !set_login(configuration, &login) || !set_email(occ, &login) ||
        !retire_initial_admin(configuration, &login) || !warm_up(occ, &login))
        return false;
    json_put(configuration->applied, "admin", json_at(wanted, "digest"));
    json_put(configuration->applied, "newAdmin", NULL);
    return configuration_save(configuration);
}
