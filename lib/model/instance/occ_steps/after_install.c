/* The tasks that Nextcloud's install leaves undone, and a spare's preparation. */
#include "lib/model/instance/occ_steps/after_install.h"

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/step_admin.h"

enum { TASK_SECONDS = 600 };

static bool attempt(struct occ_dialog *dialog, struct occ_call call)
{
    call.seconds = TASK_SECONDS;
    if (!occ_dialog_call(dialog, call))
        return false;
    if (dialog->answer.exit_code != 0)
        occ_dialog_tell(dialog, LOG_LEVEL_WARNING, NO_REASON,
                        text_format(dialog->arena, "after the install, %s failed: %s",
                                    occ_call_name(&call), dialog->answer.gist));
    return true;
}

bool after_install_run(struct occ_dialog *dialog)
{
    return attempt(dialog, (struct occ_call){.program = PROGRAM_MIMETYPES}) &&
           attempt(dialog, (struct occ_call){.program = PROGRAM_FIRST_JOB}) &&
           attempt(dialog, (struct occ_call){TEXTS("db:add-missing-indices")}) &&
           step_admin_rehearse(dialog) &&
           (!dialog->is_spare || attempt(dialog, (struct occ_call){.program = PROGRAM_APP_TABLES}));
}
