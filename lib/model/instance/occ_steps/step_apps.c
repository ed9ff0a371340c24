/* Switching apps, and reporting on them. */
#include "lib/model/instance/occ_steps/step_apps.h"

#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "lib/model/instance/occ_steps/apps.h"

enum { DOWNLOAD_SECONDS = 300 };

static bool list(struct occ_dialog *dialog, bool fresh_start)
{
    if (!occ_dialog_call(dialog,
                         (struct occ_call){TEXTS("app:list", "--output=json"),
                                           PROGRAM_OCC_KEEPING_LIMITS, .fresh_start = fresh_start}))
        return false;
    dialog->listed = occ_dialog_json(dialog);
    return apps_list_is_sound(dialog->listed) ||
           occ_dialog_complain(dialog, NO_REASON, "cannot list the apps");
}

bool step_apps_list(struct occ_dialog *dialog)
{
    return list(dialog, false);
}

json_object *step_apps_wanted(const struct occ_dialog *dialog)
{
    return apps_with_oidc(dialog->arena, json_at(dialog->wanted.apps, "declared"),
                          dialog->wanted.oidc);
}

static bool lacks_accepted_app(const struct occ_dialog *dialog)
{
    json_object *wanted = step_apps_wanted(dialog);

    json_each (accepted, dialog->done.accepted) {
        const char *id = json_text(accepted, "");
        if (json_flag(json_member(wanted, id), "", false) && !apps_is_enabled(dialog->listed, id))
            return true;
    }
    return false;
}

static void set_health(struct occ_dialog *dialog, json_object *missing)
{
    struct arena *arena = dialog->arena;

    /* After an upgrade, the condition is the upgrade's for as long as any app is left behind. */
    if (occ_dialog_is_upgrading(dialog) || lacks_accepted_app(dialog))
        return;
    dialog->done.accepted = NULL;
    if (!dialog->wanted.apps)
        occ_dialog_remove_condition(dialog, "AppsHealthy");
    else if (json_count(missing) == 0)
        occ_dialog_set_condition(dialog, "AppsHealthy", true, REASON_ALL_APPS_HEALTHY,
                                 "no declared app is missing");
    else
        occ_dialog_set_condition(dialog, "AppsHealthy", false, REASON_APPS_MISSING,
                                 text_format(arena,
                                             "these apps are missing: %s; see status.apps.errors",
                                             json_join(arena, missing, ", ")));
}

void step_apps_note_missing(struct occ_dialog *dialog)
{
    if (dialog->done.prepared.version && !occ_dialog_is_upgrading(dialog))
        dialog->done.prepared.missing = json_at(
            apps_compare(dialog->arena, step_apps_wanted(dialog), dialog->listed), "missing");
}

void step_apps_report(struct occ_dialog *dialog)
{
    struct arena *arena = dialog->arena;
    json_object *apps = dialog->wanted.apps;
    json_object *report = apps_compare(arena, json_at(apps, "declared"), dialog->listed);
    json_object *errors =
        json_merge(arena, json_at(dialog->status, "apps.errors"), dialog->app_errors);

    json_each_member (error, errors)
        if (json_find(json_at(report, "missing"), "", error.key) ||
            json_find(json_at(report, "disabled"), "", error.key))
            json_set(report, text_format(arena, "errors.%s", error.key), error.value);
    json_put(report, "desired", json_at(apps, "count"));
    json_put(report, "lastCheckedAt", json_string(arena, timestamp_format(arena, dialog->now)));
    json_put(dialog->status, "apps", apps ? report : NULL);
    set_health(dialog, json_at(report, "missing"));
    step_apps_note_missing(dialog);
    dialog->apps_reported = true;
}

/* Whatever goes wrong, even a time-out, is this app's error and nobody else's. */
static void switch_app(struct occ_dialog *dialog, const char *id, bool enable)
{
    /* Not app:install, which fails on an app that is present, and leaves it disabled. */
    struct occ_call call = {TEXTS(enable ? "app:enable" : "app:disable", "--", id),
                            PROGRAM_OCC_KEEPING_LIMITS, .seconds = DOWNLOAD_SECONDS};
    bool ran = occ_dialog_call(dialog, call);

    json_put(dialog->app_errors, id,
             json_string(dialog->arena, ran ? dialog->answer.gist : dialog->error.text));
}

bool step_apps_enforce(struct occ_dialog *dialog)
{
    bool switched = false;

    if (!step_apps_list(dialog))
        return false;
    json_each_member (app, step_apps_wanted(dialog)) {
        bool wanted = json_flag(app.value, "", true);
        if (apps_is_enabled(dialog->listed, app.key) != wanted) {
            switch_app(dialog, app.key, wanted);
            switched = true;
        }
    }
    /* The keys of caches and locks depend on the enabled apps. That matters once there are users.
     */
    return !switched || list(dialog, dialog->done.in_use);
}

bool step_apps_apply(struct occ_dialog *dialog, json_object *apps)
{
    if ((apps || dialog->wanted.oidc) && !step_apps_enforce(dialog))
        return false;
    step_apps_report(dialog);
    if (!occ_dialog_is_upgrading(dialog))
        dialog->done.retry = (struct occ_retry){0};
    return true;
}
