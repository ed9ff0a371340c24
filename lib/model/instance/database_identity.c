/* Telling whether two logins lead to one database. */
#include "lib/model/instance/database_identity.h"

#include <string.h>

#include "lib/base/text.h"

static const char *without_suffix(struct arena *arena, const char *text, const char *suffix)
{
    size_t length = strlen(text), cut = strlen(suffix);
    return length > cut && text_equal(text + length - cut, suffix)
               ? text_copy(arena, text, length - cut)
               : text;
}

const char *database_identity(struct arena *arena, json_object *login, const char *namespace)
{
    static const char *const suffixes[] = {".", ".cluster.local", ".svc"};
    const char *host = json_text(login, "serverHost");

    if (!host)
        return NULL;
    array_each (suffix, suffixes)
        host = without_suffix(arena, host, *suffix);
    if (!strpbrk(host, ".:"))
        host = text_format(arena, "%s.%s", host, namespace);
    return text_format(arena, "%s:%s/%s", host, json_text(login, "serverPort"),
                       json_text(login, "name"));
}
