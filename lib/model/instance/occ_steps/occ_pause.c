/* The calls that end a pause. Each is crossed off in `done.pause`, so a retry repeats none. */
#include "lib/model/instance/occ_steps/occ_pause.h"

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "lib/model/instance/pause.h"

enum { SCAN_SECONDS = 24 * 3600 };

/* For what is not worth keeping users out for. It fails only if the call is cut off. */
static bool attempt(struct occ_dialog *dialog, struct occ_call call, enum reason reason)
{
    if (!occ_dialog_call(dialog, call))
        return false;
    if (dialog->answer.exit_code != 0)
        occ_dialog_tell(dialog, LOG_LEVEL_WARNING, reason,
                        text_format(dialog->arena,
                                    "occ %s failed after the restore (%s); run it again with a "
                                    "NextcloudCommand",
                                    call.arguments[0], dialog->answer.gist));
    return true;
}

static bool scan_files(struct occ_dialog *dialog)
{
    struct occ_call users = {TEXTS("files:scan", "--all", "--quiet"), PROGRAM_OCC_ALONE,
                             .seconds = SCAN_SECONDS};
    struct occ_call apps = {TEXTS("files:scan-app-data", "--quiet"), PROGRAM_OCC_ALONE,
                            .seconds = SCAN_SECONDS};

    /* In maintenance mode, occ has neither command. */
    if (!occ_output_check_status(dialog->state, &dialog->error) ||
        !attempt(dialog, users, REASON_OCC_FAILED) || !attempt(dialog, apps, REASON_OCC_FAILED))
        return false;
    dialog->done.pause.scans_files = false;
    return true;
}

/* Without it, clients would give up their newer files for the restored ones. */
static bool renew_fingerprint(struct occ_dialog *dialog)
{
    if (!occ_dialog_ask(dialog, TEXTS("maintenance:data-fingerprint")) ||
        !occ_dialog_check_exit(dialog, NO_REASON, "cannot tell clients of the restore"))
        return false;
    dialog->done.pause.renews_fingerprint = false;
    return true;
}

static bool let_users_in(struct occ_dialog *dialog)
{
    if (!occ_dialog_call(dialog, (struct occ_call){.program = PROGRAM_END_PAUSE}))
        return false;
    if (!occ_dialog_heard(dialog, "the pause has ended"))
        return occ_dialog_complain(dialog, NO_REASON, "cannot let users in again");
    if (!occ_dialog_heard(dialog, "nothing is left"))
        occ_dialog_tell(dialog, LOG_LEVEL_WARNING, REASON_OCC_FAILED,
                        "cannot delete the folder .operator-rollback in the data directory; it is "
                        "no longer needed, so delete it to free its space");
    dialog->done.pause = (struct pause_note){0};
    return true;
}

bool occ_pause_end(struct occ_dialog *dialog)
{
    const struct pause_note *note = &dialog->done.pause;
    struct occ_call update_htaccess = {TEXTS("maintenance:update:htaccess")};

    if (!pause_may_end(&dialog->step, &dialog->restore, &dialog->done))
        return true;
    return (!note->follows_restore || attempt(dialog, update_htaccess, NO_REASON)) &&
           (!note->scans_files || scan_files(dialog)) &&
           (!note->renews_fingerprint || renew_fingerprint(dialog)) && let_users_in(dialog);
}
