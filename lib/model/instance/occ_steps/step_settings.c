/* Importing settings. */
#include "lib/model/instance/occ_steps/step_settings.h"

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/settings.h"

/* Gives the keys that Nextcloud has refused, each as [app, key]. NULL on failure. */
static json_object *import(struct occ_dialog *dialog, json_object *order, enum reason reason,
                           const char *doing)
{
    if (!occ_dialog_call(dialog, (struct occ_call){.program = PROGRAM_SETTINGS,
                                                   .input = json_print(dialog->arena, order)}))
        return NULL;
    json_object *refused = json_at(occ_dialog_json(dialog), "refused");
    if (!refused)
        occ_dialog_complain(dialog, reason, doing);
    return refused;
}

/* A secret must stay out of the arguments. Once the typed key is gone, an import can set it. */
static bool replace_secret(struct occ_dialog *dialog, const char *app, const char *key,
                           json_object *value)
{
    const char *doing = "cannot apply spec.apps.spreed";

    if (!occ_dialog_ask(dialog, TEXTS("config:app:delete", "--", app, key)))
        return false;
    json_object *refused =
        import(dialog, json_build(dialog->arena, "{apps: {%s: {%s: %p}}}", app, key, value),
               REASON_SETTINGS_REJECTED, doing);
    return refused && (json_count(refused) == 0 ||
                       occ_dialog_complain(dialog, REASON_SETTINGS_REJECTED, doing));
}

static bool set_one(struct occ_dialog *dialog, const char *app, const char *key, json_object *value)
{
    struct arena *arena = dialog->arena;

    if (value && apps_setting_is_secret(app, key))
        return replace_secret(dialog, app, key, value);
    const char *option = text_format(arena, "--value=%s", text_or(json_text(value, ""), ""));
    return occ_dialog_ask(dialog, value ? TEXTS("config:app:set", option, "--", app, key)
                                        : TEXTS("config:app:delete", "--", app, key)) &&
           occ_dialog_check_exit(
               dialog, REASON_SETTINGS_REJECTED,
               text_format(arena, "cannot apply spec.settings.apps.%s.%s", app, key));
}

/* Noted first, so that a run which is cut off leaves no key that we have forgotten. */
static struct settings_change diff_and_note_keys(struct occ_dialog *dialog)
{
    struct settings_change change =
        settings_diff(dialog->arena, &(struct settings_facts){
                                         .wanted = dialog->settings,
                                         .keys_before = dialog->done.keys,
                                         .url = json_text(dialog->instance, "status.desired.url"),
                                         .has_redis = dialog->wanted.has_redis,
                                         .is_spare = dialog->is_spare,
                                     });

    dialog->done.keys = change.keys_meanwhile;
    dialog->done.in_use |= !dialog->is_spare;
    return change;
}

static bool is_among(json_object *refused, const char *app, const char *key)
{
    json_each (pair, refused)
        if (text_equal(json_text(json_element(pair, 0), ""), app) &&
            text_equal(json_text(json_element(pair, 1), ""), key))
            return true;
    return false;
}

bool step_settings_import_apps(struct occ_dialog *dialog, json_object *unused)
{
    json_object *apps = diff_and_note_keys(dialog).apps;

    if (json_count(apps) == 0)
        return true;
    json_object *refused = import(dialog, json_build(dialog->arena, "{apps: %p}", apps),
                                  REASON_SETTINGS_REJECTED, "cannot apply the apps' settings");
    if (!refused)
        return false;
    /* These are keys that their app has given a type, which config:app:set copes with. */
    json_each_member (app, apps)
        json_each_member (setting, app.value)
            if (is_among(refused, app.key, setting.key) &&
                !set_one(dialog, app.key, setting.key, setting.value))
                return false;
    return true;
}

bool step_settings_import_system(struct occ_dialog *dialog, json_object *unused)
{
    struct settings_change change = diff_and_note_keys(dialog);
    json_object *order = json_build(dialog->arena, "{system: %p, defaults: %p}", change.system,
                                    json_at(dialog->settings, "defaults"));

    if (!import(dialog, order, NO_REASON, "cannot set the host and the settings"))
        return false;
    dialog->done.keys = change.keys_afterwards;
    return true;
}
