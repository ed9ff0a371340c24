/* A Nextcloud as a stream of files and folders, under the names that they have in an archive. */
#pragma once

#include <stddef.h>

#include "lib/base/error.h"

#define ENTRY_DUMP "nextcloud-sqlbkp.bak"

enum entry_type { ENTRY_FILE, ENTRY_FOLDER, ENTRY_DATABASE };

/*
 * `path` is config, data, custom_apps or themes, or lies below one of them. It is bytes, and has no
 * empty part, "." or "..". The one ENTRY_DATABASE is ENTRY_DUMP, or SQLite's file in data/.
 * A folder may come twice, and after what it holds.
 */
struct entry {
    enum entry_type type;
    const char *path;
    long size, mtime;
};

/* After `begin`, which borrows the entry, `write` gets exactly its size in any number of pieces. */
struct entry_sink {
    bool (*begin)(void *context, const struct entry *entry, struct error *error);
    bool (*write)(void *context, const void *bytes, size_t length, struct error *error);
    void *context;
};
