/* Making and removing folders. */
#include "lib/base/folder.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/text.h"

const char *folder_of(struct arena *arena, const char *path)
{
    return dirname(text_copy(arena, path, strlen(path)));
}

static bool make_with_parents(struct arena *arena, const char *path)
{
    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        return true;
    const char *parent = errno == ENOENT ? folder_of(arena, path) : path;
    return !text_equal(parent, path) && make_with_parents(arena, parent) &&
           (mkdir(path, 0700) == 0 || errno == EEXIST);
}

bool folder_make_private(const char *path, struct error *error)
{
    SCOPED_ARENA(arena);
    struct stat found;

    if (!make_with_parents(arena, path) || stat(path, &found) != 0 || access(path, W_OK) != 0)
        return fail(error, "cannot use the folder %s: %s", path, strerror(errno));
    if (!S_ISDIR(found.st_mode) || found.st_uid != geteuid() || found.st_mode & (S_IWGRP | S_IWOTH))
        return fail(error, "%s is not a folder in which only this user can write", path);
    return true;
}

static int remove_entry(const char *path, const struct stat *found, int type, struct FTW *walk)
{
    return remove(path);
}

bool folder_remove(const char *path, struct error *error)
{
    enum { OPEN_FOLDERS = 16 };

    if (nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT)
        return true;
    return fail(error, "cannot remove %s: %s", path, strerror(errno));
}
