/* A question on the terminal. */
#include "contrib/kubectl-nextcloud/confirm.h"

#include <unistd.h>

#include "contrib/kubectl-nextcloud/follow.h"
#include "lib/base/text.h"

enum { LONGEST_ANSWER = 80 };

int confirm_ask(struct session *session, const char *question, const char *done)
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
    screen_put(&session->err, TONE_STRONG, text_format(arena, "%s [y/N] ", question));
    if (screen_flush(&session->err) && fgets(answer, sizeof answer, stdin) &&
        text_is_among(text_lower(arena, text_trim(arena, answer)), TEXTS("y", "yes")))
        return EXIT_DONE;
    error_set(&session->error, NO_REASON, "nothing was %s, since you did not answer yes", done);
    return follow_is_stopped() ? EXIT_INTERRUPTED : EXIT_ERROR;
}
