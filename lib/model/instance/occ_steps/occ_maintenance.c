/* Running the maintenance tasks, and ending the maintenance mode that we have caused. */
#include "lib/model/instance/occ_steps/occ_maintenance.h"

#include "lib/base/text.h"
#include "lib/base/timestamp.h"

enum { TASK_SECONDS = 3600 };

static bool switch_mode_off(struct occ_dialog *dialog)
{
    if (!occ_dialog_ask(dialog, TEXTS("maintenance:mode", "--off")))
        return false;
    struct occ_answer to_switching = dialog->answer;
    if (!occ_dialog_read_state(dialog))
        return false;
    if (!json_flag(dialog->state, "maintenance", true))
        return true;
    dialog->answer = to_switching;
    return occ_dialog_complain(dialog, NO_REASON, "cannot end the operator's own maintenance mode");
}

bool occ_maintenance_leave_own_mode(struct occ_dialog *dialog)
{
    if (!dialog->done.owns_maintenance_mode || json_flag(dialog->state, "needsDbUpgrade", false))
        return true;
    if (json_flag(dialog->state, "maintenance", true) && !switch_mode_off(dialog))
        return false;
    dialog->done.owns_maintenance_mode = false;
    return true;
}

static struct occ_call command(const char *const *arguments)
{
    return (struct occ_call){arguments, PROGRAM_OCC_ALONE, .seconds = TASK_SECONDS};
}

static void run_task(struct occ_dialog *dialog, struct occ_call task, json_object *results)
{
    bool ran = occ_dialog_call(dialog, task);
    bool succeeded = ran && dialog->answer.exit_code == 0;
    const char *trouble = ran ? dialog->answer.gist : dialog->error.text;

    json_append(results, json_build(dialog->arena, "{command: %s, succeeded: %p, message: %s}",
                                    occ_call_name(&task), json_boolean(dialog->arena, succeeded),
                                    succeeded ? NULL : trouble));
}

/* The repair is in maintenance mode while it runs, and would stay so if it were cut off. */
static bool repair(struct occ_dialog *dialog, json_object *results)
{
    /* An administrator may have switched it on during the task before. */
    if (!occ_dialog_read_state(dialog))
        return false;
    dialog->done.owns_maintenance_mode |= !json_flag(dialog->state, "maintenance", false);
    run_task(dialog, command(TEXTS("maintenance:repair")), results);
    return occ_dialog_read_state(dialog) && occ_maintenance_leave_own_mode(dialog);
}

bool occ_maintenance_run_tasks(struct occ_dialog *dialog)
{
    struct arena *arena = dialog->arena;
    json_object *results = json_build(arena, "[]");
    bool all_succeeded = true;

    run_task(dialog, command(TEXTS("db:add-missing-indices")), results);
    if (!repair(dialog, results))
        return false;
    run_task(dialog, command(TEXTS("files:cleanup")), results);
    run_task(dialog, (struct occ_call){.program = PROGRAM_MIMETYPES, .seconds = TASK_SECONDS},
             results);

    json_each (result, results)
        all_succeeded &= json_flag(result, "succeeded", false);
    dialog->done.maintained_at = dialog->now;
    json_put(dialog->status, "maintenance",
             json_build(arena, "{lastRunAt: %s, succeeded: %p, tasks: %p}",
                        timestamp_format(arena, dialog->now), json_boolean(arena, all_succeeded),
                        results));
    if (all_succeeded)
        occ_dialog_tell(dialog, LOG_LEVEL_INFO, REASON_MAINTENANCE_DONE,
                        "the maintenance tasks have run");
    else
        occ_dialog_tell(dialog, LOG_LEVEL_WARNING, REASON_MAINTENANCE_FAILED,
                        "a task failed; see status.maintenance");
    return true;
}
