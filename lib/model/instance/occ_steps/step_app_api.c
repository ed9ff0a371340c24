/* Switching off an AppAPI that nobody uses. */
#include "lib/model/instance/occ_steps/step_app_api.h"

#include "lib/base/text.h"
#include "lib/model/instance/occ_steps/apps.h"

#define APP "app_api"

json_object *step_app_api_want(struct arena *arena, const struct occ_wanted_facts *facts)
{
    return json_member(apps_declared(arena, facts->effective), APP) ? NULL
                                                                    : json_boolean(arena, true);
}

const char *step_app_api_digest(const struct occ_dialog *dialog)
{
    return json_at(dialog->wanted.values, "appApi") ? "off" : NULL;
}

/* Where it is off already, occ does not know the first command. */
bool step_app_api_apply(struct occ_dialog *dialog, json_object *is_unwanted)
{
    if (!is_unwanted)
        return true;
    if (!occ_dialog_ask(dialog, TEXTS(APP ":daemon:list")))
        return false;
    return !occ_dialog_heard(dialog, "No registered daemon configs") ||
           (occ_dialog_ask(dialog, TEXTS("app:disable", "--", APP)) &&
            occ_dialog_check_exit(dialog, NO_REASON, "cannot disable " APP));
}
