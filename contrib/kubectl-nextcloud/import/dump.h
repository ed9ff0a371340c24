/* A database's dump in any of the forms that people have, on its way into the upload. */
#pragma once

#include "contrib/kubectl-nextcloud/export/tar_writer.h"
#include "contrib/kubectl-nextcloud/import/dump_filter.h"
#include "contrib/kubectl-nextcloud/import/sqlite_copy.h"
#include "lib/base/buffer.h"

struct dump {
    struct dump_facts facts;
    struct sqlite_copy *sqlite;
    long bytes;

    struct arena *arena;
    struct tar_writer *writer;
    struct buffer *head; /* its start, which tells its form */
    const struct dump_form *form;
    struct dump_filter *filter;
};

/* Without a writer, the dump is only checked. */
struct dump *dump_new(struct arena *arena, struct tar_writer *writer);

bool dump_begin(struct dump *dump, long size, struct error *error);
bool dump_write(struct dump *dump, const void *bytes, size_t length, struct error *error);
bool dump_end(struct dump *dump, struct error *error);

/* In the place of those: the database of that name in `sqlite`. */
bool dump_take_sqlite(struct dump *dump, const char *name, struct error *error);
