/* The names are those of an installation, and of the admin manual's backup. */
#include "contrib/kubectl-nextcloud/import/layout.h"

#include <limits.h>
#include <string.h>

#include "lib/base/embed.h"
#include "lib/base/text.h"

/* Leaves room for the folder that it is unpacked in. */
enum { LONGEST_PATH = PATH_MAX - 64 };

EMBED_FILE(shipped_apps, "conf/shipped-apps.yaml");

const char *layout_clean(struct arena *arena, const char *name, struct error *error)
{
    char *path = arena_alloc(arena, strlen(name) + 1), *end = path;
    const char *fault = *name == '/'                  ? "is an absolute path"
                        : strlen(name) > LONGEST_PATH ? "is too long a path"
                                                      : NULL;

    for (const char *part = name; *part && !fault; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        if (length == 2 && text_starts_with(part, ".."))
            fault = "has \"..\" in its path";
        else if (length > NAME_MAX)
            fault = "has too long a name";
        else if (length != 1 || *part != '.')
            end = mempcpy(end == path ? end : stpcpy(end, "/"), part, length);
        part += length;
    }
    if (fault)
        error_set(error, NO_REASON, "\"%.300s\" %s; pack the archive anew, from inside its folder",
                  name, fault);
    return fault ? NULL : path;
}

bool layout_is_shipped(const char *app, long major)
{
    SCOPED_ARENA(arena);
    json_object *shipped = embed_read_yaml(arena, shipped_apps);
    long since = json_integer(json_member(json_at(shipped, "since"), app), "", LONG_MAX);

    return json_find(json_at(shipped, "always"), "", app) ||
           since <= (major ? major : LONG_MAX - 1);
}

/* What follows the folder's name and its slash; NULL for a path that is not in that folder. */
static const char *within(const char *path, const char *folder)
{
    if (!text_starts_with(path, folder))
        return NULL;
    path += strlen(folder);
    return *path == '/' ? path + 1 : *path ? NULL : path;
}

static enum role role_in_apps(const char *rest, bool is_folder)
{
    SCOPED_ARENA(arena);

    if (!*rest || (!is_folder && !strchr(rest, '/')))
        return ROLE_NONE;
    return layout_is_shipped(text_copy(arena, rest, strcspn(rest, "/")), 0) ? ROLE_NONE : ROLE_APP;
}

enum role layout_role(const char *path, bool is_folder)
{
    const char *in_data = within(path, "data"), *in_custom_apps = within(path, "custom_apps");

    if (in_data && !is_folder && !strchr(in_data, '/') &&
        text_matches(in_data, "\\.db(-wal|-shm|-journal)?$"))
        return ROLE_SQLITE;
    if (in_data || within(path, "themes"))
        return is_folder || strchr(path, '/') ? ROLE_FILES : ROLE_NONE;
    if (in_custom_apps)
        return *in_custom_apps && (is_folder || strchr(in_custom_apps, '/')) ? ROLE_APP : ROLE_NONE;
    if (within(path, "apps"))
        return role_in_apps(within(path, "apps"), is_folder);
    if (is_folder)
        return ROLE_NONE;
    if (text_equal(path, LAYOUT_CONFIG))
        return ROLE_CONFIG;
    if (within(path, "config") && !text_starts_with(path, "config/operator-pause."))
        return text_matches(path, "^config/[^/]+\\.config\\.php$") ? ROLE_FILES : ROLE_NONE;
    if (strchr(path, '/'))
        return ROLE_NONE;
    if (text_matches(path, "^nextcloud-sqlbkp|\\.sql(\\.gz)?$"))
        return ROLE_DUMP;
    if (text_equal(path, LAYOUT_MANIFEST))
        return ROLE_MANIFEST;
    return text_equal(path, LAYOUT_SUMS) ? ROLE_SUMS : ROLE_NONE;
}

bool layout_is_worth_entering(const char *path)
{
    /* The top of a file system has lost+found, which only root may read. */
    if (text_equal(path, "data/lost+found"))
        return false;
    return text_is_among(path, TEXTS("config", "apps", "custom_apps")) ||
           layout_role(path, true) != ROLE_NONE;
}
