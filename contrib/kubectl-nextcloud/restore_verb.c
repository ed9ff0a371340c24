/* restore: says what it will replace, asks, and then orders just what it has shown. */
#include "contrib/kubectl-nextcloud/restore_verb.h"

#include "contrib/kubectl-nextcloud/build_objects.h"
#include "contrib/kubectl-nextcloud/confirm.h"
#include "contrib/kubectl-nextcloud/last_backup.h"
#include "contrib/kubectl-nextcloud/progress.h"
#include "contrib/kubectl-nextcloud/restore_notice.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "lib/base/text.h"
#include "lib/model/backup/snapshots.h"

/* "latest" is resolved here, since another backup may be made while a person reads the notice. */
static json_object *choose_snapshot(struct session *session, json_object *subject)
{
    struct arena *arena = session->arena;
    const char *given = json_text(json_element(session->options.arguments, 0), "");
    json_object *snapshots = json_at(subject, "status.backups.snapshots");
    json_object *snapshot =
        snapshots_resolve(snapshots, text_or(given, SNAPSHOT_LATEST), &session->error);

    if (json_count(snapshots) == 0)
        error_set(&session->error, NO_REASON, "it lists no backup (%s)",
                  last_backup_explain(arena, last_backup_summarize(arena, subject), time(NULL)));
    if (!snapshot)
        error_add_context(&session->error, "cannot restore %s", object_key(arena, subject));
    return snapshot;
}

/* The safety backup of an instance that had lost its files or its database undoes nothing. */
static void tell_how_to_undo(struct session *session, const struct progress *progress)
{
    struct arena *arena = session->arena;
    const char *id = json_text(progress->request, "status.safetySnapshot");
    struct error outcome = session->error;

    if (!id)
        return;
    json_object *subject =
        session_get(session, subject_kind(progress->subject), object_address(progress->subject));
    const char *lacks =
        json_text(json_find(json_at(subject, "status.backups.snapshots"), "id", id), "lacks");
    session->error = outcome;
    session_note(session,
                 lacks ? text_format(arena,
                                     "The safety backup %s has what was left, without the %s. "
                                     "Only restic can open it.",
                                     id, lacks)
                       : text_format(arena, "To undo it: %s %s",
                                     subject_command(session, "restore", progress->subject), id));
}

int restore_verb_run(struct session *session)
{
    struct arena *arena = session->arena;
    json_object *subject = subject_find(session);
    json_object *snapshot = subject ? choose_snapshot(session, subject) : NULL;

    if (!snapshot)
        return EXIT_ERROR;
    const char *id = json_text(snapshot, "id");
    struct progress progress = {KIND_RESTORE, "restore", subject,
                                build_objects_restore(arena, &session->options, subject, id)};
    if (!progress_rehearse(session, &progress))
        return EXIT_ERROR;
    restore_notice_show(&session->err, subject, snapshot,
                        !json_flag(progress.request, "spec.skipSafetyBackup", false), time(NULL));
    int exit_code = confirm_ask(
        session, text_format(session->arena, "Restore %s?", object_key(session->arena, subject)),
        "restored");
    if (exit_code != EXIT_DONE)
        return exit_code;

    exit_code = progress_run(session, &progress);
    if (progress_wants_words(session, &progress))
        screen_line(&session->out, TONE_PLAIN, "%s is restored to the backup %s",
                    object_key(arena, subject), id);
    tell_how_to_undo(session, &progress);
    return exit_code;
}
