/*
 * occ: through a NextcloudCommand, which needs no right to pods, waits for its turn in the
 * instance, and leaves a record. Only a terminal sees the wait, so a script gets occ's streams
 * alone.
 */
#include "contrib/kubectl-nextcloud/occ.h"

#include "contrib/kubectl-nextcloud/build_objects.h"
#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "lib/base/clock.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/command.h"

enum { DEFAULT_TIMEOUT = 600, TIME_TO_REPORT = 60, TRIES_TO_WITHDRAW = 3 };

static bool has_started(json_object *command)
{
    return object_annotation(command, ANNOTATION_STARTED) || command_is_finished(command);
}

static bool sees_start(struct follower *follower)
{
    json_object *complete = object_condition(follower->object, "Complete");

    if (has_started(follower->object))
        return true;
    if (follower->session->err.is_terminal && complete &&
        !condition_has_reason(complete, REASON_QUEUED))
        follow_show_step(follower, TONE_PLAIN, text_or(json_text(complete, "message"), ""));
    return false;
}

static bool sees_end(struct follower *follower)
{
    return command_is_finished(follower->object);
}

/* The operator notes the start before it runs anything, so a delete of what we saw is in time. */
static bool withdraw(struct follower *follower)
{
    struct session *session = follower->session;
    struct arena *arena = session->arena;
    struct address address = object_address(follower->object);

    for (int tries = 0; tries < TRIES_TO_WITHDRAW; tries++) {
        json_object *command = session_get(session, KIND_COMMAND, address);
        if (!command || has_started(command))
            return false;
        json_object *unchanged = json_build(
            arena, "{preconditions: {uid: %s, resourceVersion: %s}}", object_uid(follower->object),
            json_text(command, "metadata.resourceVersion"));
        if (session_request(session, KUBE_DELETE, kind_path(arena, KIND_COMMAND, address),
                            unchanged))
            return true;
    }
    return false;
}

/* A command that nobody waits for any more must not run by surprise, days later. */
static int give_up(struct follower *follower, enum ending ending)
{
    struct session *session = follower->session;
    json_object *command = follower->object;
    const char *awaited = text_or(json_text(object_condition(command, "Complete"), "message"),
                                  "no operator has taken it up");
    const char *cause = ending == FOLLOW_STOPPED ? "interrupted"
                        : ending == FOLLOW_LATE  ? "timed out"
                                                 : text_trim(session->arena, session->error.text);

    if (ending == FOLLOW_GONE)
        error_set(&session->error, NO_REASON,
                  "the NextcloudCommand %s has been deleted; occ may have run",
                  object_name(command));
    else if (withdraw(follower))
        error_set(&session->error, NO_REASON, "%s; occ has not run and will not (%s)", cause,
                  awaited);
    else
        error_set(&session->error, NO_REASON,
                  "%s; occ may still run: see kubectl -n %s get nccmd %s -o yaml", cause,
                  object_namespace(command), object_name(command));
    if (ending == FOLLOW_STOPPED)
        return EXIT_INTERRUPTED;
    return ending == FOLLOW_LATE ? EXIT_OCC_TIMED_OUT : EXIT_OCC_UNKNOWN;
}

static int relay(struct session *session, json_object *command)
{
    struct arena *arena = session->arena;
    json_object *result = json_element(json_at(command, "status.results"), 0);
    json_object *complete = object_condition(command, "Complete");
    const char *output = text_or(json_text(result, "stdoutSnippet"), "");
    const char *errors = text_or(json_text(result, "stderrSnippet"), "");
    const char *reason = json_text(complete, "reason");
    bool is_cut = command_snippet_is_cut(output) || command_snippet_is_cut(errors);
    long exit_code = json_integer(result, "exitCode", -1);

    if (!session_print_document(
            session, json_build(arena,
                                "{namespace: %s, name: %s, command: %s, reason: %s, exitCode: %p,"
                                " stdout: %s, stderr: %s, cut: %p}",
                                object_namespace(command), object_name(command),
                                json_text(result, "command"), reason, json_at(result, "exitCode"),
                                output, errors, json_boolean(arena, is_cut)))) {
        screen_lines(&session->out, output);
        (void)screen_flush(&session->out); /* for the order; a failure is noticed at the end */
        screen_lines(&session->err, errors);
        if (is_cut)
            screen_lines(&session->err,
                         "\nwarning: occ printed more than a NextcloudCommand holds\n");
    }
    session->error = (struct error){0};
    if (text_is_among(reason, TEXTS("Succeeded", "CommandFailed")) && exit_code >= 0 &&
        exit_code <= UINT8_MAX)
        return (int)exit_code;
    error_set(&session->error, NO_REASON, "%s: %s", text_or(reason, "Failed"),
              text_or(json_text(complete, "message"), "the operator gave no reason"));
    return text_equal(reason, "TimedOut") ? EXIT_OCC_TIMED_OUT : EXIT_OCC_UNKNOWN;
}

static json_object *submit(struct session *session, json_object *subject, json_object *command)
{
    struct arena *arena = session->arena;

    json_set(command, "spec.targetRef", build_objects_target(arena, subject));
    follow_catch_signals();
    json_object *created = session_request(
        session, KUBE_CREATE,
        text_format(arena, "%s?fieldManager=kubectl-nextcloud",
                    kind_path(arena, KIND_COMMAND, (struct address){session->namespace})),
        command);
    if (session_was_refused(session))
        error_set(&session->error, NO_REASON,
                  "%s; occ is full control of an instance, so an administrator has to allow it",
                  session->error.text);
    return created;
}

json_object *occ_see_through(struct session *session, json_object *subject, json_object *command,
                             int *exit_code_r)
{
    double timeout = (double)json_integer(command, "spec.timeoutSeconds", DEFAULT_TIMEOUT);

    *exit_code_r = EXIT_OCC_UNKNOWN;
    command = submit(session, subject, command);
    if (!command)
        return NULL;
    double now = clock_steady();
    struct follower follower = {session, KIND_COMMAND, command, now, now + timeout, sees_start};
    enum ending ending = follow(&follower);
    if (ending == FOLLOW_DONE) {
        /* From its start the operator keeps the time, and kills occ when that is up. */
        follower.deadline = clock_steady() + timeout + TIME_TO_REPORT;
        follower.look = sees_end;
        ending = follow(&follower);
    }
    if (ending == FOLLOW_DONE)
        return follower.object;
    *exit_code_r = give_up(&follower, ending);
    return NULL;
}

int occ_run(struct session *session)
{
    double timeout = session_timeout(session, "timeout", DEFAULT_TIMEOUT);
    json_object *command =
        build_objects_command(session->arena, &session->options, timeout, &session->error);
    int exit_code = EXIT_OCC_UNKNOWN;

    if (!command)
        return EXIT_USAGE;
    json_object *subject = session_connect(session) ? subject_find(session) : NULL;
    command = subject ? occ_see_through(session, subject, command, &exit_code) : NULL;
    return command ? relay(session, command) : exit_code;
}
