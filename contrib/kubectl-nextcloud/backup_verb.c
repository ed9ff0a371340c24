/* backup: through a NextcloudBackup, so that it takes its turn with the instance's other work. */
#include "contrib/kubectl-nextcloud/backup_verb.h"

#include "contrib/kubectl-nextcloud/build_objects.h"
#include "contrib/kubectl-nextcloud/progress.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "lib/base/text.h"

static void show_success(struct session *session, const struct progress *progress)
{
    struct arena *arena = session->arena;
    json_object *status = json_at(progress->request, "status");

    screen_line(&session->out, TONE_PLAIN,
                "%s is backed up as %s: %s, %s added to the bucket, users paused for %lds",
                object_key(arena, progress->subject), text_or(json_text(status, "snapshot"), "?"),
                screen_size(arena, json_integer(status, "bytes", 0)),
                screen_size(arena, json_integer(status, "bytesAdded", 0)),
                json_integer(status, "pausedSeconds", 0));
}

int backup_verb_run(struct session *session)
{
    json_object *subject = subject_find(session);

    if (!subject)
        return EXIT_ERROR;
    struct progress progress = {KIND_BACKUP, "backup", subject,
                                build_objects_backup(session->arena, &session->options, subject)};
    int exit_code = progress_run(session, &progress);
    if (progress_wants_words(session, &progress))
        show_success(session, &progress);
    return exit_code;
}
