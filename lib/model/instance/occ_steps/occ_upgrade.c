/* The calls before and after a step of an upgrade. */
#include "lib/model/instance/occ_steps/occ_upgrade.h"

#include "lib/base/text.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/occ_steps/app_check.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/step_apps.h"
#include "lib/model/instance/occ_steps/step_oidc.h"
#include "lib/model/instance/pause.h"
#include "lib/model/instance/upgrade_state.h"

enum { UPGRADE_SECONDS = 4 * 3600, MOST_ATTEMPTS = 3 };

static bool ask_patiently(struct occ_dialog *dialog, const char *const *arguments)
{
    return occ_dialog_call(
        dialog, (struct occ_call){arguments, PROGRAM_OCC_ALONE, .seconds = UPGRADE_SECONDS});
}

/* Made anew at every look, because a step may have to wait long after the first. */
bool occ_upgrade_prepare(struct occ_dialog *dialog)
{
    const char *next = json_text(dialog->instance, "status.desired.next");
    struct upgrade_note *note = &dialog->done.prepared;

    if (!next) {
        *note = (struct upgrade_note){0};
        return true;
    }
    if (!step_apps_list(dialog))
        return false;
    struct upgrade_note fresh = {
        .version = next,
        .turn = json_text(dialog->instance, "status.desired.turn"),
        .maintenance = json_flag(dialog->state, "maintenance", false),
        .check = text_equal(note->version, next) ? note->check : (struct app_check){0},
    };
    /* Once the step has its backup, users are waiting for it. */
    if (app_check_is_needed(&dialog->done, next) &&
        !pause_guards_step(&dialog->step, &dialog->done))
        app_check_run(dialog, &fresh);
    *note = fresh;
    step_apps_note_missing(dialog);
    return true;
}

/* A step that has a backup is rolled back on this refusal, and needs nobody's help. */
static bool give_up(struct occ_dialog *dialog)
{
    const struct upgrade_note *note = &dialog->done.prepared;
    const char *cure = "; mend that, then run occ upgrade and occ maintenance:mode --off with a "
                       "NextcloudCommand";

    return refuse(&dialog->error, REASON_UPGRADE_FAILED, "occ upgrade failed %ld times: %s%s",
                  note->attempts, text_or(note->error, "it was cut off"),
                  pause_guards_step(&dialog->step, &dialog->done) ? "" : cure);
}

bool occ_upgrade_complete_database(struct occ_dialog *dialog)
{
    struct upgrade_note *note = &dialog->done.prepared;

    if (!occ_dialog_is_upgrading(dialog) || !json_flag(dialog->state, "needsDbUpgrade", false))
        return true;
    if (note->attempts >= MOST_ATTEMPTS)
        return give_up(dialog);

    /* occ leaves maintenance mode as it finds it, and a killed upgrade has left it on. */
    dialog->done.owns_maintenance_mode |= !note->maintenance;
    note->attempts++;
    occ_dialog_tell(dialog, LOG_LEVEL_INFO, NO_REASON,
                    "the upgrade is unfinished; running occ upgrade");
    if (!ask_patiently(dialog, TEXTS("upgrade")))
        return false;
    if (dialog->answer.exit_code == 0)
        return occ_dialog_read_state(dialog);
    note->error = dialog->answer.gist;
    if (note->attempts >= MOST_ATTEMPTS)
        return give_up(dialog);
    return occ_dialog_complain(dialog, NO_REASON, "cannot finish the upgrade");
}

/* An app that was missing before the upgrade is not its doing, and does not hold it up. */
static json_object *left_behind(const struct occ_dialog *dialog)
{
    struct arena *arena = dialog->arena;
    json_object *ids = json_build(arena, "[]");

    json_each_member (app, step_apps_wanted(dialog))
        if (json_flag(app.value, "", true) && !apps_is_enabled(dialog->listed, app.key))
            json_append(ids, json_string(arena, app.key));
    ids = apps_without(arena, ids, dialog->done.prepared.missing);
    return json_count(ids) > 0 ? ids : NULL;
}

static void report_left_behind(struct occ_dialog *dialog, json_object *ids, bool is_news,
                               bool accepted)
{
    const char *message =
        text_format(dialog->arena, "the upgrade left these apps disabled: %s; %s",
                    json_join(dialog->arena, ids, ", "),
                    accepted ? "that has been accepted"
                             : "they are tried again, until the annotation " API_GROUP
                               "/" REQUEST_ACCEPT_APPS " accepts it");

    if (is_news)
        occ_dialog_tell(dialog, LOG_LEVEL_WARNING, REASON_POST_UPGRADE_APPS_DISABLED, message);
    occ_dialog_set_condition(dialog, "AppsHealthy", false, REASON_POST_UPGRADE_APPS_DISABLED,
                             message);
}

static void finish_step(struct occ_dialog *dialog, json_object *accepted)
{
    struct occ_done *done = &dialog->done;

    done->version = json_text(dialog->instance, "status.desired.version");
    done->accepted = accepted;
    done->unconverged = NULL;
    done->prepared = (struct upgrade_note){0};
    done->retry = (struct occ_retry){0};
    /* One that this upgrade has not needed must not speak for the next, a year later. */
    if (!dialog->goal)
        app_check_spend_acceptance(dialog);
    occ_dialog_tell(dialog, LOG_LEVEL_INFO, REASON_UPGRADED,
                    text_format(dialog->arena, "it runs %s", done->version));
}

bool occ_upgrade_converge_apps(struct occ_dialog *dialog)
{
    struct occ_done *done = &dialog->done;
    bool is_first_try = upgrade_state_of(dialog->instance, done) != UPGRADE_APPS_BLOCKED;

    /* What the first two achieve is not judged by their exit codes, but read from the list. */
    if (!ask_patiently(dialog, TEXTS("app:update", "--all")) ||
        (is_first_try && !ask_patiently(dialog, TEXTS("db:add-missing-indices"))) ||
        !step_apps_enforce(dialog) || !step_oidc_apply(dialog, dialog->wanted.oidc))
        return false;

    json_object *behind = left_behind(dialog);
    json_object *unforeseen = apps_without(dialog->arena, behind, done->prepared.check.accepted);
    bool accepted = json_count(unforeseen) == 0 || app_check_spend_acceptance(dialog);
    if (is_first_try)
        done->retry = (struct occ_retry){0}; /* a repair's back-off is not the upgrade's */
    if (behind)
        report_left_behind(dialog, accepted ? behind : unforeseen, is_first_try, accepted);
    if (!accepted) {
        done->unconverged = unforeseen;
        occ_dialog_back_off(dialog, &done->retry);
    } else {
        finish_step(dialog, behind);
    }
    step_apps_report(dialog);
    return true;
}
