/* The admin's login. */
#include "lib/model/instance/occ_steps/step_admin.h"

#include <string.h>
#include <strings.h>

#include "lib/base/text.h"
#include "lib/kube/secret.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/occ_steps/account.h"

#define NOT_TAKEN "Nextcloud does not take the login in spec.admin.credentialsSecret"
#define LOGGED_IN " 207 "

struct login {
    const char *username, *password, *email;
};

static bool read_login(struct occ_dialog *dialog, const char *name, struct login *login_r)
{
    json_object *secret = occ_dialog_read_secret(dialog, name);

    if (!secret)
        return false;
    *login_r = (struct login){secret_value(dialog->arena, secret, "username"),
                              secret_value(dialog->arena, secret, "password"),
                              secret_value(dialog->arena, secret, "email")};
    return (login_r->username && login_r->password) ||
           refuse(&dialog->error, REASON_SECRET_KEY_MISSING,
                  "the Secret %s lacks username or password; put them back", name);
}

static bool read_initial_login(struct occ_dialog *dialog, struct login *login_r)
{
    return read_login(dialog,
                      part_name(dialog->arena, object_name(dialog->instance), PART_INITIAL_ADMIN),
                      login_r);
}

/* Gives the status line of WebDAV's answer, or "". Behind a pause, that is always 503. */
static bool log_in(struct occ_dialog *dialog, const struct login *login, const char **status_r)
{
    json_object *order =
        json_build(dialog->arena, "{username: %s, password: %s}", login->username, login->password);

    occ_dialog_hide(dialog, login->password);
    if (!occ_dialog_call(dialog, (struct occ_call){.program = PROGRAM_LOGIN,
                                                   .input = json_print(dialog->arena, order)}))
        return false;
    *status_r = text_or(json_text(occ_dialog_json(dialog), "status"), "");
    return true;
}

/* NULL if there is none. Nextcloud finds a name whatever its case. */
static bool read_account(struct occ_dialog *dialog, const char *username, json_object **account_r)
{
    if (!occ_dialog_ask(dialog, TEXTS("user:info", "--output=json", "--", username)))
        return false;
    *account_r = occ_dialog_json(dialog);
    return *account_r || strstr(dialog->answer.output, "user not found") ||
           occ_dialog_complain(dialog, NO_REASON, "cannot read an admin's account");
}

static bool reset_password(struct occ_dialog *dialog, const struct login *login)
{
    struct occ_call call = {
        TEXTS("user:resetpassword", "--password-from-env", "--", login->username),
        .password = login->password};

    return occ_dialog_call(dialog, call) &&
           (occ_dialog_heard(dialog, "Successfully reset password") ||
            occ_dialog_complain(dialog, REASON_ADMIN_REJECTED, NOT_TAKEN));
}

static bool make_admin(struct occ_dialog *dialog, const struct login *login)
{
    return occ_dialog_ask(dialog, TEXTS("group:adduser", "--", "admin", login->username)) &&
           occ_dialog_check_exit(dialog, NO_REASON, "cannot make the account an admin");
}

/*
 * An account that is no admin is somebody's, unless a user:add of ours was cut off halfway. Then it
 * has the Secret's password. That is tried only once, since wrong ones can lock its owner out.
 */
static bool take_existing(struct occ_dialog *dialog, const struct login *login, bool was_cut_off)
{
    json_object *account;
    const char *status;

    if (!read_account(dialog, login->username, &account))
        return false;
    if (account_is_admin(account))
        return reset_password(dialog, login);
    if (was_cut_off && !dialog->done.pause.is_on) {
        if (!log_in(dialog, login, &status))
            return false;
        if (strstr(status, LOGGED_IN))
            return make_admin(dialog, login);
        if (!text_matches(status, "^HTTP/[.0-9]+ [234]"))
            return occ_dialog_complain(dialog, NO_REASON, "cannot try the admin's login");
    }
    dialog->done.new_admin.taken = true;
    return refuse(&dialog->error, REASON_ADMIN_REJECTED,
                  "spec.admin.credentialsSecret names \"%s\", an existing account that is no "
                  "admin; use another username, or make that account an admin in Nextcloud first",
                  login->username);
}

static bool set_login(struct occ_dialog *dialog, const struct login *login)
{
    struct new_admin *noted = &dialog->done.new_admin;
    bool tried_before = text_equal(noted->digest, dialog->wanted.admin_digest);
    struct occ_call add = {
        TEXTS("user:add", "--password-from-env", "--group=admin", "--", login->username),
        .password = login->password};

    if (!tried_before)
        *noted = (struct new_admin){dialog->wanted.admin_digest};
    if (!occ_dialog_call(dialog, add))
        return false;
    if (occ_dialog_heard(dialog, "was created successfully"))
        return true;
    if (!strstr(dialog->answer.output, "already exists"))
        return occ_dialog_complain(dialog, REASON_ADMIN_REJECTED, NOT_TAKEN);
    return take_existing(dialog, login, tried_before && !noted->taken);
}

static bool set_email(struct occ_dialog *dialog, const struct login *login)
{
    if (!login->email)
        return true;
    return occ_dialog_ask(dialog, TEXTS("user:setting", "--", login->username, "settings", "email",
                                        login->email)) &&
           occ_dialog_check_exit(dialog, REASON_ADMIN_REJECTED, "cannot set the admin's email");
}

static bool delete_account(struct occ_dialog *dialog, const char *username, const char *doing)
{
    return occ_dialog_ask(dialog, TEXTS("user:delete", "--", username)) &&
           (occ_dialog_heard(dialog, "was deleted") || occ_dialog_heard(dialog, "does not exist") ||
            occ_dialog_complain(dialog, NO_REASON, doing));
}

/* Deleting an account deletes its files, so only one that nobody has been given may go. */
static bool retire_initial_admin(struct occ_dialog *dialog, const struct login *successor)
{
    struct address claim =
        key_split(dialog->arena, object_annotation(dialog->instance, ANNOTATION_CLAIM));
    struct initial_admin_facts facts = {.instance = dialog->instance, .done = &dialog->done};
    struct login initial;

    if (dialog->done.in_use)
        return true;
    if (!read_initial_login(dialog, &initial))
        return false;
    if (strcasecmp(initial.username, successor->username) == 0)
        return true;
    if (!read_account(dialog, initial.username, &facts.account) ||
        (claim.namespace && !occ_dialog_read(dialog, KIND_CLAIM, claim, &facts.claim)))
        return false;
    return !account_was_never_given(&facts) ||
           delete_account(dialog, initial.username, "cannot delete the initial admin");
}

bool step_admin_apply(struct occ_dialog *dialog, json_object *copy)
{
    struct login login;

    if (!read_login(dialog, json_text(copy, "secret"), &login) || !set_login(dialog, &login) ||
        !set_email(dialog, &login) || !retire_initial_admin(dialog, &login))
        return false;
    dialog->done.new_admin = (struct new_admin){0};
    return true;
}

bool step_admin_rehearse(struct occ_dialog *dialog)
{
    struct login trial;
    const char *status;

    if (!read_initial_login(dialog, &trial))
        return false;
    trial.username = text_format(dialog->arena, "%s-trial", trial.username);
    struct occ_call add = {TEXTS("user:add", "--password-from-env", "--", trial.username),
                           .password = trial.password};

    if (dialog->is_spare && !(occ_dialog_call(dialog, add) &&
                              (dialog->answer.exit_code != 0 || log_in(dialog, &trial, &status))))
        return false;
    return delete_account(dialog, trial.username, "cannot delete the trial account");
}
