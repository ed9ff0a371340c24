/*
 * The order of the configure job's work. It checks each new pod once, and applies each new
 * configuration once. For a spare's pod that it has checked, a handover is one start of PHP.
 */
#include "lib/model/instance/occ_steps/configure_work.h"

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/after_install.h"
#include "lib/model/instance/occ_steps/configure_plan.h"
#include "lib/model/instance/occ_steps/occ_maintenance.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "lib/model/instance/occ_steps/occ_pause.h"
#include "lib/model/instance/occ_steps/occ_steps.h"
#include "lib/model/instance/occ_steps/occ_upgrade.h"
#include "lib/model/instance/occ_steps/step_apps.h"
#include "lib/model/instance/occ_steps/step_office.h"
#include "lib/model/instance/occ_steps/step_oidc.h"

static bool note_install(struct occ_dialog *dialog)
{
    if (dialog->done.installed)
        return true;
    /* Behind a pause the data is somebody's, and its users are waiting. */
    if (!dialog->done.pause.is_on && !after_install_run(dialog))
        return false;
    dialog->done.installed = true;
    dialog->done.version = json_text(dialog->instance, "status.desired.version");
    return true;
}

/* An upgrade is seen through even in an administrator's maintenance mode, which then stays on. */
static bool inspect(struct occ_dialog *dialog, bool finish_upgrade)
{
    bool was_upgrading = occ_dialog_is_upgrading(dialog);

    if (!occ_dialog_read_state(dialog) || !occ_upgrade_complete_database(dialog) ||
        !occ_maintenance_leave_own_mode(dialog))
        return false;
    if (json_flag(dialog->state, "installed", false) &&
        !json_flag(dialog->state, "needsDbUpgrade", false)) {
        json_put(dialog->status, "version",
                 json_string(dialog->arena, json_text(dialog->state, "versionstring")));
        if (!note_install(dialog) || (finish_upgrade && !occ_upgrade_converge_apps(dialog)))
            return false;
        /* One that has only just finished has no next step yet. */
        if (!was_upgrading && !occ_upgrade_prepare(dialog))
            return false;
    }
    return occ_output_check_status(dialog->state, &dialog->error);
}

/* Unless a restore's configuration is yet to come, users are let in whatever else is amiss. */
static bool inspect_and_resume(struct occ_dialog *dialog, const struct configure_plan *plan)
{
    bool is_usable = inspect(dialog, plan->finish_upgrade);
    struct error trouble = dialog->error;

    if (dialog->done.pause.follows_restore)
        return is_usable || (plan->end_pause && trouble.reason == REASON_MAINTENANCE_MODE);
    if (!occ_pause_end(dialog))
        return false;
    dialog->error = trouble;
    return is_usable;
}

static bool configure(struct occ_dialog *dialog)
{
    /* A failure may leave it half done, so what was achieved no longer stands. */
    json_set(dialog->status, "achieved.configuration", NULL);
    if (!occ_steps_apply(dialog, occ_steps))
        return false;
    json_set(dialog->status, "achieved.configuration",
             json_at(dialog->instance, "status.desired.configuration"));
    return true;
}

static void check_apps(struct occ_dialog *dialog, bool repair)
{
    bool listed = repair ? step_apps_enforce(dialog) && step_oidc_apply(dialog, dialog->wanted.oidc)
                         : step_apps_list(dialog);

    if (repair)
        occ_dialog_back_off(dialog, &dialog->done.retry);
    if (!listed) {
        occ_dialog_tell(dialog, LOG_LEVEL_WARNING, NO_REASON,
                        text_format(dialog->arena, "the apps check failed, and changes nothing: %s",
                                    dialog->error.text));
        return;
    }
    step_apps_report(dialog);
    if (!configure_plan_apps_are_amiss(json_at(dialog->status, "apps"),
                                       json_at(dialog->status, "conditions.OidcConfigured")) &&
        !occ_dialog_is_upgrading(dialog))
        dialog->done.retry = (struct occ_retry){0};
}

bool configure_work_follow_plan(struct occ_dialog *dialog, const void *context)
{
    const struct configure_plan *plan = context;
    bool starts_anew = plan->check_pod && dialog->wanted.is_ephemeral;
    bool ends_restore = plan->end_pause && dialog->done.pause.follows_restore;
    bool configures = plan->configure || starts_anew || ends_restore;

    if (starts_anew)
        occ_steps_forget(&dialog->done);
    if ((plan->check_pod || plan->leave_maintenance_mode || plan->finish_upgrade ||
         plan->prepare_upgrade || plan->end_pause) &&
        !inspect_and_resume(dialog, plan))
        return false;
    /* First, so that a refused login or setting keeps no provider in service. */
    if (plan->retire_providers &&
        !(step_apps_list(dialog) && step_oidc_apply(dialog, dialog->wanted.oidc)))
        return false;
    if (configures && !configure(dialog))
        return false;
    if (!configures && plan->catch_up)
        occ_steps_catch_up(dialog, occ_steps);
    if (!configures && plan->connect_office)
        step_office_connect(dialog);
    if (plan->repair_apps || (plan->check_apps && !dialog->apps_reported))
        check_apps(dialog, plan->repair_apps);
    /* In any state but the usual one, occ has a banner. Only then is another look needed. */
    bool has_banner = occ_output_has_banner(dialog->answer.errors);
    if (ends_restore && !occ_pause_end(dialog))
        return false;
    return !has_banner || inspect(dialog, false);
}

bool configure_work_maintain(struct occ_dialog *dialog, const void *context)
{
    return inspect(dialog, false) && occ_maintenance_run_tasks(dialog) &&
           occ_output_check_status(dialog->state, &dialog->error);
}
