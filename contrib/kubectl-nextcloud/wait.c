/* wait: each step on standard error as it happens, and the outcome on standard output. */
#include "contrib/kubectl-nextcloud/wait.h"

#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "contrib/kubectl-nextcloud/summary.h"
#include "lib/base/clock.h"
#include "lib/base/text.h"

enum { DEFAULT_TIMEOUT = 600 };

static bool has_settled(struct follower *follower)
{
    struct session *session = follower->session;
    json_object *summary = summary_of(session->arena, follower->object, NULL);
    const char *phase = json_text(summary, "phase");
    bool is_stuck = text_is_among(phase, TEXTS("Failed", "Suspended"));

    if (json_flag(summary, "ready", false)) {
        follow_show_step(follower, TONE_GOOD, phase);
        return true;
    }
    if (is_stuck && !json_flag(session->options.flags, "patient", false))
        return true;
    follow_show_step(
        follower, is_stuck ? TONE_BAD : TONE_PLAIN,
        text_format(session->arena, "%s: %s", phase, json_text(summary, "waitingFor")));
    return false;
}

static void show_success(struct session *session, json_object *subject, json_object *summary)
{
    const char *url = json_text(summary, "url");
    const char *missing = json_join(session->arena, json_at(summary, "apps.missing"), ", ");

    screen_line(&session->out, TONE_PLAIN, "%s is ready%s%s", object_key(session->arena, subject),
                url ? " at " : "", text_or(url, ""));
    if (*missing)
        session_note(session, text_format(session->arena, "These apps are missing: %s. See %s",
                                          missing, subject_command(session, "status", subject)));
    if (session->err.is_terminal)
        session_note(session, text_format(session->arena, "For the login: %s",
                                          subject_command(session, "credentials", subject)));
}

int wait_until_ready(struct session *session, json_object *subject)
{
    struct arena *arena = session->arena;
    double now = clock_steady();
    struct follower follower = {session,
                                subject_kind(subject),
                                subject,
                                now,
                                now + session_timeout(session, "timeout", DEFAULT_TIMEOUT),
                                has_settled};
    const char *key = object_key(arena, subject);

    follow_catch_signals();
    enum ending ending = follow(&follower);
    if (ending == FOLLOW_BROKEN)
        return EXIT_ERROR;
    if (ending == FOLLOW_GONE) {
        error_set(&session->error, NO_REASON, "%s has been deleted", key);
        return EXIT_ERROR;
    }
    if (ending == FOLLOW_STOPPED) {
        error_set(&session->error, NO_REASON, "interrupted; %s goes on, and so can you: %s", key,
                  subject_command(session, "wait", subject));
        return EXIT_INTERRUPTED;
    }

    json_object *instance =
        session_flag(session, "output") ? subject_instance(session, follower.object) : NULL;
    json_object *summary = summary_of(arena, follower.object, instance);
    bool ready = json_flag(summary, "ready", false);
    if (!session_print_document(session, summary) && ready)
        show_success(session, subject, summary);
    if (ready)
        return EXIT_DONE;
    error_set(&session->error, NO_REASON, "%s%s is %s (%s): %.700s. See %s",
              ending == FOLLOW_LATE ? "timed out: " : "", key, json_text(summary, "phase"),
              json_text(summary, "reason"), json_text(summary, "waitingFor"),
              subject_command(session, "status", subject));
    return ending == FOLLOW_LATE ? EXIT_TIMED_OUT : EXIT_UNHEALTHY;
}

int wait_run(struct session *session)
{
    json_object *subject = subject_find(session);
    return subject ? wait_until_ready(session, subject) : EXIT_ERROR;
}
