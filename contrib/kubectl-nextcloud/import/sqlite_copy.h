/*
 * SQLite reads only files, and writes beside them. So its database is copied into a private
 * temporary folder, which goes with the arena, and is checked there.
 */
#pragma once

#include "contrib/kubectl-nextcloud/import/dump_facts.h"

struct sqlite_copy;

struct sqlite_copy *sqlite_copy_new(struct arena *arena);

/* Adds to the end of the copy's file `name`, which has no slash. */
bool sqlite_copy_append(struct sqlite_copy *copy, const char *name, const void *bytes,
                        size_t length, struct error *error);
bool sqlite_copy_has(const struct sqlite_copy *copy, const char *name);

/*
 * The file is a database, or with `is_text` what .dump has printed. Checks it, gathers its facts,
 * and gives the path of a database that needs no file beside it.
 */
const char *sqlite_copy_settle(struct sqlite_copy *copy, const char *name, bool is_text,
                               struct dump_facts *facts, struct error *error);
