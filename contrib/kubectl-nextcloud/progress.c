/* Steps and the bar go to standard error, so that standard output has the outcome alone. */
#include "contrib/kubectl-nextcloud/progress.h"

#include "contrib/kubectl-nextcloud/follow.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "lib/base/clock.h"
#include "lib/base/text.h"
#include "lib/model/api/phase.h"

enum { PERCENT_PER_LINE = 10 };

static json_object *submit(struct session *session, const struct progress *progress,
                           const char *query)
{
    struct arena *arena = session->arena;
    const char *path = kind_path(arena, progress->kind, (struct address){session->namespace});
    json_object *created = session_request(
        session, KUBE_CREATE,
        text_format(arena, "%s?fieldManager=kubectl-nextcloud&fieldValidation=Strict%s", path,
                    query),
        progress->request);

    if (session_was_refused(session))
        error_set(&session->error, NO_REASON,
                  "%s; an administrator can allow it with the role nextcloud-tenant-%ss",
                  text_trim(arena, session->error.text), progress->noun);
    else if (session->error.reason == REASON_NOT_INSTALLED)
        error_set(&session->error, NO_REASON, "%s",
                  kind_explain_unavailable(arena, progress->kind, UNAVAILABLE_NO_CRD));
    return created;
}

bool progress_rehearse(struct session *session, const struct progress *progress)
{
    return submit(session, progress, "&dryRun=All");
}

const char *progress_step(struct arena *arena, json_object *request, bool has_bar)
{
    long percent = json_integer(request, "status.percent", 0);
    char *step = text_format(arena, "%s: %s", phase_name(phase_of(request)),
                             text_or(json_text(object_condition(request, "Complete"), "message"),
                                     "the operator has not taken it up yet"));

    text_make_one_line(step);
    if (has_bar || percent < PERCENT_PER_LINE)
        return step;
    return text_format(arena, "%s (%ld%%)", step, percent - percent % PERCENT_PER_LINE);
}

static bool sees_end(struct follower *follower)
{
    struct session *session = follower->session;

    if (condition_is_true(object_condition(follower->object, "Complete")))
        return true;
    follow_show_step(follower, TONE_PLAIN,
                     progress_step(session->arena, follower->object, session->err.is_terminal));
    return false;
}

static json_object *report_of(struct arena *arena, json_object *request)
{
    json_object *complete = object_condition(request, "Complete");
    json_object *about =
        json_build(arena, "{kind: %s, namespace: %s, name: %s, phase: %s, reason: %s, message: %s}",
                   json_text(request, "kind"), object_namespace(request), object_name(request),
                   phase_name(phase_of(request)), json_text(complete, "reason"),
                   json_text(complete, "message"));

    return json_merge(arena, about,
                      json_pick(arena, json_at(request, "status"),
                                TEXTS("percent", "snapshot", "safetySnapshot", "bytes",
                                      "bytesAdded", "pausedSeconds", "startedAt", "finishedAt")));
}

static const char *how_to_watch(struct arena *arena, const struct progress *progress)
{
    return text_format(arena, "kubectl -n %s get %s %s --watch",
                       object_namespace(progress->request), kinds[progress->kind].resource,
                       object_name(progress->request));
}

static int leave_running(struct session *session, const struct progress *progress,
                         enum ending ending)
{
    struct arena *arena = session->arena;
    const char *cause = ending == FOLLOW_STOPPED ? "interrupted"
                        : ending == FOLLOW_LATE  ? "timed out"
                                                 : text_trim(arena, session->error.text);

    error_set(&session->error, NO_REASON, "%s; the %s goes on: see %s%s", cause, progress->noun,
              how_to_watch(arena, progress),
              progress->kind == KIND_RESTORE
                  ? ". Deleting that object calls it off, until its safety backup has ended"
                  : "");
    if (ending == FOLLOW_STOPPED)
        return EXIT_INTERRUPTED;
    return ending == FOLLOW_LATE ? EXIT_TIMED_OUT : EXIT_ERROR;
}

static int conclude(struct session *session, const struct progress *progress, enum ending ending)
{
    json_object *request = progress->request, *complete = object_condition(request, "Complete");

    if (ending == FOLLOW_GONE) {
        error_set(&session->error, NO_REASON,
                  "the %s %s was deleted before it showed an outcome; see %s",
                  kinds[progress->kind].kind, object_name(request),
                  subject_command(session, "status", progress->subject));
        return EXIT_ERROR;
    }
    (void)session_print_document(session, report_of(session->arena, request));
    if (ending != FOLLOW_DONE)
        return leave_running(session, progress, ending);
    if (phase_of(request) == PHASE_SUCCEEDED)
        return EXIT_DONE;
    error_set(&session->error, NO_REASON, "the %s of %s has failed (%s): %s", progress->noun,
              object_key(session->arena, progress->subject),
              text_or(json_text(complete, "reason"), "Failed"),
              text_or(json_text(complete, "message"), "the operator gave no reason"));
    return EXIT_UNHEALTHY;
}

int progress_run(struct session *session, struct progress *progress)
{
    struct arena *arena = session->arena;

    follow_catch_signals();
    json_object *created = submit(session, progress, "");
    if (!created)
        return EXIT_ERROR;
    progress->request = created;
    const char *done =
        text_format(arena, "%s %s created", kinds[progress->kind].kind, object_key(arena, created));
    if (!options_wait(&session->options)) {
        if (!session_print_document(session, report_of(arena, created)))
            screen_line(&session->out, TONE_PLAIN, "%s", done);
        return EXIT_DONE;
    }

    screen_line(&session->err, TONE_PLAIN, "%s", done);
    double now = clock_steady();
    struct follower follower = {
        session, progress->kind, created, now, now + session_timeout(session, "timeout", 0),
        sees_end};
    enum ending ending = follow(&follower);
    progress->request = follower.object;
    return conclude(session, progress, ending);
}

bool progress_wants_words(const struct session *session, const struct progress *progress)
{
    return phase_of(progress->request) == PHASE_SUCCEEDED && !session_flag(session, "output");
}
