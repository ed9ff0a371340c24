/* Nothing is written here, and no link is followed but those that the command line names. */
#include "contrib/kubectl-nextcloud/import/from_folder.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "contrib/kubectl-nextcloud/import/layout.h"
#include "contrib/kubectl-nextcloud/import/local_file.h"
#include "lib/base/text.h"

struct walk {
    FTS *tree;
    const char *path;
    size_t top_length;
    struct intake *intake;
};

static bool count(void *size, const void *bytes, size_t length, struct error *error)
{
    *(long *)size += (long)length;
    return true;
}

/* A tar names a size first, and only unpacking tells that. */
static bool measure(const char *file, long *size_r, struct error *error)
{
    SCOPED_ARENA(arena);
    struct stat about;
    struct local_file *local = local_file_open(arena, file, true, &about, error);

    *size_r = 0;
    return local && local_file_pour(local, count, size_r, error);
}

static bool pour(struct local_file *local, const char *file, long size, struct intake *intake,
                 struct error *error)
{
    const void *bytes;
    size_t length;

    do {
        if (!local_file_read(local, &bytes, &length, error))
            return false;
        size -= (long)length;
        if (length ? size < 0 : size > 0)
            return fail(error, "%s has changed while it was read; stop the old Nextcloud first",
                        file);
    } while (length && intake_write(intake, bytes, length, error));
    return !length;
}

bool from_folder_read_file(const char *file, const char *path, struct intake *intake,
                           struct error *error)
{
    SCOPED_ARENA(arena);
    bool is_dump = layout_role(path, false) == ROLE_DUMP;
    struct stat about;
    struct local_file *local = local_file_open(arena, file, is_dump, &about, error);

    if (!local)
        return false;
    struct entry entry = {ENTRY_FILE, path, about.st_size, about.st_mtime};
    return (!is_dump || measure(file, &entry.size, error)) && intake_begin(intake, &entry, error) &&
           (!intake_awaits_bytes(intake) || pour(local, file, entry.size, intake, error));
}

static bool visit_folder(const struct walk *walk, FTSENT *node, const char *path,
                         struct error *error)
{
    struct entry entry = {ENTRY_FOLDER, path, .mtime = node->fts_statp->st_mtime};

    if (!*path)
        return true;
    if (layout_is_worth_entering(path))
        return intake_begin(walk->intake, &entry, error);
    return fts_set(walk->tree, node, FTS_SKIP) == 0 ||
           fail(error, "cannot pass over %s: %s", node->fts_path, strerror(errno));
}

static bool visit(const struct walk *walk, FTSENT *node, struct error *error)
{
    SCOPED_ARENA(arena);
    const char *rest = node->fts_level ? node->fts_path + walk->top_length : "";
    const char *path = layout_clean(arena, text_format(arena, "./%s/%s", walk->path, rest), error);

    if (!path)
        return false;
    if (node->fts_errno)
        return fail(error, "cannot read %s: %s", node->fts_path, strerror(node->fts_errno));
    if (node->fts_info == FTS_D || node->fts_info == FTS_DP)
        return node->fts_info == FTS_DP || visit_folder(walk, node, path, error);
    if (!node->fts_level)
        return fail(error, "%s is no folder", node->fts_path);
    if (node->fts_info == FTS_F)
        return from_folder_read_file(node->fts_path, path, walk->intake, error);
    return (layout_role(path, false) == ROLE_NONE && !layout_is_worth_entering(path)) ||
           fail(error, "%s is %s", node->fts_path,
                S_ISLNK(node->fts_statp->st_mode)
                    ? "a link; put what it leads to in its place, or remove it"
                    : "neither a file nor a folder; remove it");
}

static void close_tree(void *tree)
{
    (void)fts_close(tree); /* it was only read */
}

bool from_folder_read(const char *folder, const char *path, struct intake *intake,
                      struct error *error)
{
    SCOPED_ARENA(arena);
    char *tops[] = {text_format(arena, "%s", folder), NULL};
    struct walk walk = {fts_open(tops, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL), path,
                        strlen(folder), intake};

    if (!walk.tree)
        return fail(error, "cannot read %s: %s", folder, strerror(errno));
    arena_keep(arena, walk.tree, close_tree);
    for (FTSENT *node; (errno = 0, node = fts_read(walk.tree));)
        if (!visit(&walk, node, error))
            return false;
    return !errno || fail(error, "cannot read %s: %s", folder, strerror(errno));
}
