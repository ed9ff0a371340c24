/* Connecting Nextcloud Office to its server. */
#include "lib/model/instance/occ_steps/step_office.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/occ_output.h"
#include "lib/model/instance/occ_steps/step_web.h"

#define APP "richdocuments"
#define CONDITION "OfficeConnected"

enum { SECONDS_TO_CONNECT = 30 }; /* it makes two requests, and gives each 5 s */

json_object *step_office_want(struct arena *arena, const struct occ_wanted_facts *facts)
{
    json_object *office = json_at(facts->effective, "apps." APP);
    json_object *overridden = json_at(facts->effective, "settings.apps." APP ".wopi_url");

    if (!json_flag(office, "enabled", true))
        return NULL;
    return office && overridden ? overridden : json_at(office, "wopiUrl");
}

bool step_office_apply(struct occ_dialog *dialog, json_object *url)
{
    /* One that had its server before this step has asked it, and may have a public URL by hand. */
    bool is_connected = json_member(dialog->wanted.background, "office");

    dialog->done.office = (struct office_note){.is_due = url && !is_connected};
    occ_dialog_remove_condition(dialog, CONDITION);
    return true;
}

/* The command resets the callback URL unless it is given one. */
static const char *callback_option(struct occ_dialog *dialog)
{
    if (!occ_dialog_ask(dialog, TEXTS("config:app:get", "--", APP, "wopi_callback_url")))
        return NULL;
    bool is_set = dialog->answer.exit_code == 0;
    return text_format(dialog->arena, "--callback-url=%s",
                       is_set ? text_trim(dialog->arena, dialog->answer.output) : "");
}

/* It also overwrites the public URL with the one that the server gives. */
static bool restore_public_url(struct occ_dialog *dialog)
{
    const char *url = json_text(dialog->wanted.settings, "apps." APP ".public_wopi_url");

    return !url || (occ_dialog_ask(dialog, TEXTS("config:app:set",
                                                 text_format(dialog->arena, "--value=%s", url),
                                                 "--", APP, "public_wopi_url")) &&
                    occ_dialog_check_exit(dialog, NO_REASON, "cannot set public_wopi_url"));
}

static bool activate(struct occ_dialog *dialog)
{
    const char *callback = callback_option(dialog);

    if (!callback ||
        !occ_dialog_call(dialog,
                         (struct occ_call){TEXTS(APP ":activate-config", callback),
                                           .seconds = SECONDS_TO_CONNECT, .fresh_start = true}))
        return false;
    if (dialog->answer.exit_code == 0)
        return restore_public_url(dialog) &&
               step_web_apply(dialog, json_at(dialog->wanted.values, "web")); /* for its cache */
    /* The cause comes after a list of the settings. */
    const char *cause = strstr(dialog->answer.output, "Failed to");
    return fail(&dialog->error, "%s",
                cause ? occ_output_gist(dialog->arena, cause, "") : dialog->answer.gist);
}

void step_office_connect(struct occ_dialog *dialog)
{
    if (activate(dialog)) {
        dialog->done.office = (struct office_note){0};
        occ_dialog_set_condition(dialog, CONDITION, true, REASON_OFFICE_ANSWERED,
                                 "the server in spec.apps." APP ".wopiUrl has answered");
        return;
    }
    occ_dialog_back_off(dialog, &dialog->done.office.retry);
    occ_dialog_set_condition(
        dialog, CONDITION, false, REASON_OFFICE_UNREACHABLE,
        text_format(dialog->arena,
                    "Office opens no document, and will be tried again; check spec.apps." APP
                    ".wopiUrl and that server: %s",
                    dialog->error.text));
}
