/* Reading what occ prints. */
#include "lib/model/instance/occ_steps/occ_output.h"

#include <string.h>

#include "lib/base/json_scan.h"
#include "lib/model/api/names.h"

/* Whoever can install an app decides what occ prints. Real answers weigh a few thousand. */
enum { MAX_WEIGHT = 200000 };

json_object *occ_output_json(struct arena *arena, const char *output)
{
    struct error not_this_line;

    for (const char *end = output + strlen(output); end > output;) {
        const char *newline = memrchr(output, '\n', (size_t)(end - output));
        const char *line = newline ? newline + 1 : output;
        bool is_candidate = *line == '{' && json_scan_measure(line, end).weight <= MAX_WEIGHT;
        json_object *parsed =
            is_candidate ? json_parse(arena, line, (size_t)(end - line), &not_this_line) : NULL;
        if (parsed)
            return parsed;
        end = newline ? newline : output;
    }
    return NULL;
}

bool occ_output_check_status(json_object *status, struct error *error)
{
    if (!json_object_is_type(json_at(status, "installed"), json_type_boolean))
        return fail(error, "occ status does not say whether Nextcloud is installed");
    if (!json_flag(status, "installed", false))
        return refuse(error, REASON_INSTALL_INTERRUPTED,
                      "Nextcloud's install failed or was cut off; see the pod's previous log, then "
                      "finish it with occ maintenance:install or start over under a new name");
    if (json_flag(status, "needsDbUpgrade", false))
        return refuse(error, REASON_UPGRADE_UNFINISHED,
                      "Nextcloud's database is older than its code; run occ upgrade, then occ "
                      "maintenance:mode --off");
    if (json_flag(status, "maintenance", false))
        return refuse(error, REASON_MAINTENANCE_MODE,
                      "Nextcloud is in maintenance mode; run occ maintenance:mode --off when done");
    return true;
}

bool occ_output_has_banner(const char *errors)
{
    return errors && (strstr(errors, "is in maintenance mode") ||
                      strstr(errors, "only a limited number of commands"));
}

const char *occ_output_gist(struct arena *arena, const char *output, const char *errors)
{
    enum { LONGEST = 400 };
    char *text = text_trim(arena, *text_trim(arena, output) ? output : errors);
    char *trace = strstr(text, "Stack trace:");

    if (trace)
        *trace = '\0';
    /* After pages of progress, the cause is at the end. */
    if (strlen(text) > LONGEST)
        text = text_format(arena, "...%s", text + strlen(text) - LONGEST);
    text_make_one_line(text);
    return text;
}
