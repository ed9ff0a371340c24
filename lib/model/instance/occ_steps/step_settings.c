/* Importing settings. */
#include "lib/model/instance/occ_steps/step_settings.h"

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/apps.h"
#include "lib/model/instance/occ_steps/settings.h"

#define IMPORTED "Config successfully imported"

static bool import(struct occ_dialog *dialog, const char *section, json_object *settings)
{
    struct arena *arena = dialog->arena;
    const char *document = json_print(arena, json_build(arena, "{%s: %p}", section, settings));

    /* With no argument, it does not wait for input that comes late. */
    return occ_dialog_call(
        dialog, (struct occ_call){TEXTS("config:import", "php://stdin"), .input = document});
}

/* A secret must stay out of the arguments. Once the typed key is gone, an import can set it. */
static bool replace_secret(struct occ_dialog *dialog, const char *app, const char *key,
                           json_object *value)
{
    return occ_dialog_ask(dialog, TEXTS("config:app:delete", "--", app, key)) &&
           import(dialog, "apps", json_build(dialog->arena, "{%s: {%s: %p}}", app, key, value)) &&
           (occ_dialog_heard(dialog, IMPORTED) ||
            occ_dialog_complain(dialog, REASON_SETTINGS_REJECTED, "cannot apply spec.apps.spreed"));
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
                                     });

    dialog->done.keys = change.keys_meanwhile;
    dialog->done.in_use |= !dialog->is_spare;
    return change;
}

bool step_settings_import_apps(struct occ_dialog *dialog, json_object *unused)
{
    json_object *apps = diff_and_note_keys(dialog).apps;

    if (json_count(apps) == 0)
        return true;
    if (!import(dialog, "apps", apps))
        return false;
    if (occ_dialog_heard(dialog, IMPORTED))
        return true;
    /* An import fails on a key that its app has given a type, which config:app:set copes with. */
    json_each_member (app, apps)
        json_each_member (setting, app.value)
            if (!set_one(dialog, app.key, setting.key, setting.value))
                return false;
    return true;
}

bool step_settings_import_system(struct occ_dialog *dialog, json_object *unused)
{
    struct settings_change change = diff_and_note_keys(dialog);

    if (!import(dialog, "system", change.system))
        return false;
    if (!occ_dialog_heard(dialog, IMPORTED))
        return occ_dialog_complain(dialog, NO_REASON, "cannot set the host and the settings");
    dialog->done.keys = change.keys_afterwards;
    return true;
}
