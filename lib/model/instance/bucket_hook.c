/* Putting conf/bucket-hook.sh at the top of the image's hooks. */
#include "lib/model/instance/bucket_hook.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/base/text.h"

EMBED_FILE(bucket_hook_script, "conf/bucket-hook.sh");

void bucket_hook_add(struct arena *arena, json_object *values)
{
    static const char *const hooks[] = {"nextcloud.hooks.pre-installation",
                                        "nextcloud.hooks.pre-upgrade",
                                        "nextcloud.hooks.before-starting"};

    array_each (path, hooks) {
        const char *script = text_or(json_text(values, *path), "#!/bin/sh\n");
        int first_line = (int)strcspn(script, "\n");
        json_set(values, *path,
                 json_string(arena, text_format(arena, "%.*s\n%s%s", first_line, script,
                                                bucket_hook_script, script + first_line)));
    }
}
