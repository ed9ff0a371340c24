/* Spelling a size as Nextcloud reads it. */
#include "lib/model/instance/occ_steps/quota.h"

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

json_object *quota_settings(struct arena *arena, json_object *spec)
{
    const char *size = json_text(spec, "quota.perUser");

    return size ? json_build(arena, "{apps: {files: {default_quota: %s}}}", spell(arena, size))
                : NULL;
}
