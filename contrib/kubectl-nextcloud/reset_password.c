/*
 * reset-password: the password travels in a Secret, and the operator sets it in its turn. So this
 * needs no right to pods, and cuts off no backup or upgrade.
 */
#include "contrib/kubectl-nextcloud/reset_password.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "contrib/kubectl-nextcloud/admin_password.h"
#include "contrib/kubectl-nextcloud/build_objects.h"
#include "contrib/kubectl-nextcloud/credentials.h"
#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/occ.h"
#include "contrib/kubectl-nextcloud/password.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "lib/base/text.h"
#include "lib/model/api/names.h"

enum { DEFAULT_TIMEOUT = 600 };

static json_object *create_secret(struct session *session, const char *password)
{
    struct arena *arena = session->arena;
    json_object *secret = json_build(arena,
                                     "{apiVersion: 'v1', kind: 'Secret', type: %s,"
                                     " metadata: {generateName: 'reset-password-'},"
                                     " stringData: {password: %s}}",
                                     SECRET_TYPE_PASSWORD, password);

    return session_request(
        session, KUBE_CREATE,
        text_format(arena, "%s?fieldManager=kubectl-nextcloud",
                    kind_path(arena, KIND_SECRET, (struct address){session->namespace})),
        secret);
}

/* The operator has deleted it if the command has started. */
static void remove_secret(struct session *session, json_object *secret)
{
    struct error earlier = session->error;
    const char *path = kind_path(session->arena, KIND_SECRET, object_address(secret));

    if (!session_request(session, KUBE_DELETE, path, NULL) && !session_found_nothing(session))
        session_note(session, text_format(session->arena, "Delete the Secret %s, if it is left.",
                                          object_key(session->arena, secret)));
    session->error = earlier;
}

static int judge(struct session *session, json_object *command, const char *user)
{
    json_object *result = json_element(json_at(command, "status.results"), 0);
    const char *output = text_or(json_text(result, "stdoutSnippet"), "");
    char *said = text_format(session->arena, "%s %s", output,
                             text_or(json_text(result, "stderrSnippet"), ""));

    if (strstr(output, "Successfully reset password"))
        return EXIT_DONE;
    text_make_one_line(said);
    error_set(&session->error, NO_REASON, "cannot reset the password of %s: %s", user,
              *text_trim(session->arena, said)
                  ? text_trim(session->arena, said)
                  : text_or(json_text(object_condition(command, "Complete"), "message"), ""));
    return EXIT_ERROR;
}

static int reset_by_command(struct session *session, json_object *subject, const char *user,
                            const char *password)
{
    struct arena *arena = session->arena;
    struct options call = session->options;
    int exit_code;

    call.arguments =
        json_build(arena, "['user:resetpassword', '--password-from-env', '--', %s]", user);
    json_object *command = build_objects_command(
        arena, &call, session_timeout(session, "timeout", DEFAULT_TIMEOUT), &session->error);
    if (!command)
        return EXIT_USAGE;
    follow_catch_signals();
    json_object *secret = create_secret(session, password);
    if (!secret)
        return EXIT_ERROR;
    json_set(command, "metadata.generateName", json_string(arena, "reset-password-"));
    json_set(command, "spec.passwordSecret", json_string(arena, object_name(secret)));
    command = occ_see_through(session, subject, command, &exit_code);
    if (!object_annotation(command, ANNOTATION_STARTED))
        remove_secret(session, secret);
    if (command)
        return judge(session, command, user);
    return exit_code == EXIT_OCC_TIMED_OUT ? EXIT_TIMED_OUT
           : exit_code == EXIT_OCC_UNKNOWN ? EXIT_ERROR
                                           : exit_code;
}

static const char *given_password(struct session *session)
{
    if (!isatty(STDIN_FILENO))
        return password_read(session->arena, stdin, &session->error);
    error_set(&session->error, NO_REASON,
              "a terminal would show the password; give --password-stdin a pipe or a file");
    return NULL;
}

int reset_password_run(struct session *session)
{
    struct arena *arena = session->arena;
    bool is_given = json_flag(session->options.flags, "password-stdin", false);
    const char *password = is_given ? given_password(session) : password_make(arena);
    const char *user = json_text(json_element(session->options.arguments, 0), "");

    if (!password)
        return EXIT_USAGE;
    json_object *subject = subject_find(session);
    json_object *admin = subject ? credentials_read(session, subject) : NULL;
    if (!subject || (!admin && !user))
        return EXIT_ERROR;
    bool is_admin = admin && (!user || strcasecmp(user, json_text(admin, "username")) == 0);
    if (is_admin)
        user = json_text(admin, "username");

    /* The operator applies a Secret only when it changes. */
    int exit_code = is_admin && !text_equal(password, json_text(admin, "password"))
                        ? admin_password_change(session, subject, password)
                        : reset_by_command(session, subject, user, password);
    if (exit_code == EXIT_DONE)
        credentials_show(session, json_build(arena, "{url: %s, username: %s, password: %s}",
                                             json_text(subject, "status.url"), user,
                                             is_given ? NULL : password));
    return exit_code;
}
