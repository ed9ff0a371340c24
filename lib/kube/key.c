/* Between keys and addresses. */
#include "lib/kube/key.h"

#include <string.h>

#include "lib/base/text.h"

const char *key_join(struct arena *arena, const char *namespace, const char *name)
{
    return namespace && name ? text_format(arena, "%s/%s", namespace, name) : name;
}

struct address key_split(struct arena *arena, const char *key)
{
    const char *slash = key ? strchr(key, '/') : NULL;

    if (!slash)
        return (struct address){NULL, key};
    return (struct address){text_copy(arena, key, (size_t)(slash - key)), slash + 1};
}
