/* Setting the default quota, spelt as Nextcloud reads it. */
#include "lib/model/instance/occ_steps/step_quota.h"

#include <ctype.h>
#include <string.h>

#include "lib/base/text.h"

/* Nextcloud counts in powers of 1024, but takes "5Gi" for no size at all, and then sets no limit.
 */
static const char *spell(struct arena *arena, const char *size)
{
    size_t digits = strspn(size, "0123456789.");
    int prefix = toupper((unsigned char)size[digits + strspn(size + digits, " ")]);

    if (digits == 0)
        return size;
    return prefix && prefix != 'B' ? text_format(arena, "%.*s %cB", (int)digits, size, prefix)
                                   : text_format(arena, "%.*s B", (int)digits, size);
}

json_object *step_quota_want(struct arena *arena, const struct occ_wanted_facts *facts)
{
    const char *size = json_text(facts->effective, "quota.perUser");

    return size && !json_at(facts->effective, "settings.apps.files.default_quota")
               ? json_string(arena, spell(arena, size))
               : NULL;
}

bool step_quota_apply(struct occ_dialog *dialog, json_object *size)
{
    const char *option = text_format(dialog->arena, "--value=%s", text_or(json_text(size, ""), ""));

    if (size)
        occ_dialog_take_over_setting(dialog, "files", "default_quota");
    return occ_dialog_ask(dialog, size ? TEXTS("config:app:set", option, "files", "default_quota")
                                       : TEXTS("config:app:delete", "files", "default_quota")) &&
           occ_dialog_check_exit(dialog, REASON_SETTINGS_REJECTED, "cannot apply spec.quota");
}
