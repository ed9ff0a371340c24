/* Putting conf/bucket-hook.sh at the top of the image's hooks. */
#include "lib/model/instance/bucket_hook.h"

#include "lib/base/embed.h"
#include "lib/model/instance/image_hook.h"

EMBED_FILE(bucket_hook_script, "conf/bucket-hook.sh");

void bucket_hook_add(struct arena *arena, json_object *values)
{
    static const char *const hooks[] = {"pre-installation", "pre-upgrade", "before-starting"};

    array_each (name, hooks)
        image_hook_prepend(arena, values, *name, bucket_hook_script);
}
