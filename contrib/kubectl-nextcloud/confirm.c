/* A question on the terminal. */
#include "contrib/kubectl-nextcloud/confirm.h"

#include <unistd.h>

#include "contrib/kubectl-nextcloud/follow.h"
#include "lib/base/text.h"

enum { LONGEST_ANSWER = 512 };

struct question {
    const char *prompt;
    const char *const *answers; /* in lower case */
    const char *wanted;         /* "since you did not ..." */
};

static int ask(struct session *session, struct question question, const char *done)
{
    struct arena *arena = session->arena;
    char answer[LONGEST_ANSWER];

    if (json_flag(session->options.flags, "yes", false))
        return EXIT_DONE;
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO)) {
        error_set(&session->error, NO_REASON,
                  "nothing was %s, since there is no terminal to ask on; give --yes", done);
        return EXIT_USAGE;
    }
    screen_put(&session->err, TONE_STRONG, question.prompt);
    if (screen_flush(&session->err) && fgets(answer, sizeof answer, stdin) &&
        text_is_among(text_lower(arena, text_trim(arena, answer)), question.answers))
        return EXIT_DONE;
    error_set(&session->error, NO_REASON, "nothing was %s, since you did not %s", done,
              question.wanted);
    return follow_is_stopped() ? EXIT_INTERRUPTED : EXIT_ERROR;
}

int confirm_ask(struct session *session, const char *question, const char *done)
{
    const char *prompt = text_format(session->arena, "%s [y/N] ", question);

    return ask(session, (struct question){prompt, TEXTS("y", "yes"), "answer yes"}, done);
}

int confirm_by_name(struct session *session, const char *name, const char *done)
{
    const char *prompt =
        text_format(session->arena, "This cannot be undone. To go on, type %s: ", name);

    return ask(session, (struct question){prompt, TEXTS(name), "type its name"}, done);
}
