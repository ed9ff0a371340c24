/* Where the operator and helm.values both have something to say, both are heard. */
#include "lib/model/instance/helm_values/values_overlay.h"

#include <string.h>

#include "lib/base/text.h"

#define START_HOOK "nextcloud.hooks.before-starting"

/* The user's hook keeps its interpreter. Ours runs first, because theirs may end in `exit`. */
static const char *join_hooks(struct arena *arena, const char *ours, const char *theirs)
{
    if (!text_starts_with(theirs, "#!"))
        return text_format(arena, "%s%s", ours, text_or(theirs, ""));
    int first_line = (int)strcspn(theirs, "\n");
    return text_format(arena, "%.*s%s%s", first_line, theirs, ours + strcspn(ours, "\n"),
                       theirs + first_line);
}

json_object *values_overlay(struct arena *arena, json_object *ours, json_object *theirs)
{
    static const char *const joined[] = {"nextcloud.extraEnv", "nextcloud.extraVolumes",
                                         "nextcloud.extraVolumeMounts"};
    json_object *values = json_merge(arena, ours, theirs);

    array_each (path, joined) {
        json_object *list = json_copy(arena, json_at(ours, *path));
        json_each (element, json_at(theirs, *path))
            json_append(list, element);
        json_set(values, *path, list);
    }
    const char *hook =
        join_hooks(arena, json_text(ours, START_HOOK), json_text(theirs, START_HOOK));
    json_set(values, START_HOOK, json_string(arena, hook));
    return values;
}
