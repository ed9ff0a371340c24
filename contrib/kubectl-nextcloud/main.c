/* kubectl nextcloud: from the command line to a verb, and from its end to an exit code. */
#include <errno.h>
#include <string.h>

#include "contrib/kubectl-nextcloud/verbs.h"
#include "lib/base/text.h"

static int run_version(struct session *session)
{
    if (!session_print_document(session,
                                json_build(session->arena, "{version: %s}", PACKAGE_VERSION)))
        screen_line(&session->out, TONE_PLAIN, "kubectl-nextcloud " PACKAGE_VERSION);
    return EXIT_DONE;
}

static const struct action {
    const char *verb;
    int (*run)(struct session *session);
    bool connects_itself;
} actions[] = {
    {"list", run_list},     {"status", run_status},
    {"wait", run_wait},     {"credentials", run_credentials},
    {"doctor", run_doctor}, {"create", run_create, true},
    {"occ", run_occ, true}, {"version", run_version, true},
};

static int dispatch(struct session *session)
{
    if (json_flag(session->options.flags, "help", false))
        return run_help(session);
    array_each (action, actions)
        if (text_equal(action->verb, session->options.verb->name))
            return action->connects_itself || session_connect(session) ? action->run(session)
                                                                       : EXIT_ERROR;
    return EXIT_USAGE;
}

static void complain(struct session *session, int exit_code)
{
    const struct verb *verb = session->options.verb;

    screen_put(&session->err, TONE_BAD, "error:");
    screen_line(&session->err, TONE_PLAIN, " %s", session->error.text);
    if (exit_code == EXIT_USAGE)
        screen_line(&session->err, TONE_FAINT, "See kubectl nextcloud %s%s--help.",
                    verb ? verb->name : "", verb ? " " : "");
}

int main(int count, char **words)
{
    SCOPED_ARENA(arena);
    struct session session = {.arena = arena};
    bool understood = options_parse(arena, (const char *const *)words + (count > 0),
                                    &session.options, &session.error);
    bool colour = !json_flag(session.options.flags, "no-color", false);

    session.out = screen_open(stdout, colour);
    session.err = screen_open(stderr, colour);
    int exit_code = understood ? dispatch(&session) : EXIT_USAGE;
    if (!screen_flush(&session.out) && exit_code == EXIT_DONE) {
        error_set(&session.error, NO_REASON, "cannot write the output: %s", strerror(errno));
        exit_code = EXIT_ERROR;
    }
    if (exit_code != EXIT_DONE && *session.error.text)
        complain(&session, exit_code);
    (void)screen_flush(&session.err); /* there is nowhere left to say so */
    return exit_code;
}
