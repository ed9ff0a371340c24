/* Adding to a hook in the chart's values. */
#include "lib/model/instance/image_hook.h"

#include <string.h>

#include "lib/base/text.h"

void image_hook_prepend(struct arena *arena, json_object *values, const char *name,
                        const char *lines)
{
    const char *path = text_format(arena, "nextcloud.hooks.%s", name);
    const char *script = text_or(json_text(values, path), "#!/bin/sh\n");
    int shebang = (int)strcspn(script, "\n");

    json_set(values, path,
             json_string(arena, text_format(arena, "%.*s\n%s%s", shebang, script, lines,
                                            script + shebang)));
}
