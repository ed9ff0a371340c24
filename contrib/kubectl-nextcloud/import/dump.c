/* The Job gets plain SQL that is fit to load, or for SQLite a database's file. */
#include "contrib/kubectl-nextcloud/import/dump.h"

#include <string.h>

#include "contrib/kubectl-nextcloud/import/local_file.h"
#include "lib/base/text.h"

/* The Job looks for this among the last lines, where a dump may have more after its own. */
#define END_MARK "\n-- dump complete\n"
#define COPY_NAME "dump"

enum { HEAD = 1024 };

/* The first that matches the start of a dump says what that is. */
static const struct dump_form {
    const char *pattern, *type, *fault;
    bool is_database;
} forms[] = {
    {"^SQLite format 3$", "sqlite", .is_database = true},
    {"^PGDMP",
     .fault = "it is in pg_dump's custom format; convert it with pg_restore --file=dump.sql"},
    {"^toc\\.dat$",
     .fault = "it is in pg_dump's tar format; convert it with pg_restore --file=dump.sql"},
    {"^(\x1f\x8b|BZh|\xfd"
     "7zXZ|\\(\xb5\x2f\xfd|PK)",
     .fault = "it is compressed; unpack it"},
    {"^(\xff\xfe|\xfe\xff)",
     .fault =
         "it is in UTF-16, as PowerShell's > writes; let the dump's program write the file itself"},
    {"-- PostgreSQL database cluster dump",
     .fault = "it is pg_dumpall's; dump Nextcloud's database alone, with pg_dump"},
    {"-- PostgreSQL database dump", "postgresql"},
    {"-- (MySQL|MariaDB) dump", "mysql"},
    {"(PRAGMA foreign_keys=OFF|BEGIN TRANSACTION);", "sqlite"},
    {"^$", .fault = "it is empty; dump the database again"},
    {"^", .fault = "it does not start as a dump does; make one with pg_dump, mariadb-dump or "
                   "sqlite3, and keep its comments"},
};

struct dump *dump_new(struct arena *arena, struct tar_writer *writer)
{
    struct dump *dump = arena_alloc(arena, sizeof *dump);

    *dump = (struct dump){dump_facts_new(arena), sqlite_copy_new(arena), .arena = arena,
                          .writer = writer};
    return dump;
}

static bool pack(void *writer, const char *bytes, size_t length, struct error *error)
{
    return !writer || tar_writer_write(writer, bytes, length, error);
}

static bool settle(struct dump *dump, const char *name, bool is_text, struct error *error)
{
    SCOPED_ARENA(arena);
    struct stat about;
    const char *path = sqlite_copy_settle(dump->sqlite, name, is_text, &dump->facts, error);
    struct local_file *file = path ? local_file_open(arena, path, false, &about, error) : NULL;

    if (!file)
        return false;
    dump->facts.type = "sqlite";
    dump->bytes = about.st_size;
    struct entry member = {ENTRY_FILE, "database/dump.db", about.st_size};
    return !dump->writer || (tar_writer_begin(dump->writer, &member, error) &&
                             local_file_pour(file, tar_writer_write, dump->writer, error));
}

bool dump_take_sqlite(struct dump *dump, const char *name, struct error *error)
{
    return settle(dump, name, false, error);
}

bool dump_begin(struct dump *dump, long size, struct error *error)
{
    if (dump->head)
        return fail(error, "it is a second dump; remove all but the newest");
    dump->head = buffer_new(dump->arena, HEAD);
    dump->bytes = size;
    return true;
}

static bool pass_on(struct dump *dump, const char *bytes, size_t length, struct error *error)
{
    return dump->filter ? dump_filter_feed(dump->filter, bytes, length, error)
                        : sqlite_copy_append(dump->sqlite, COPY_NAME, bytes, length, error);
}

static bool take_head(struct dump *dump, struct error *error)
{
    struct entry member = {ENTRY_FILE, "database/dump.sql", dump->bytes + (long)strlen(END_MARK)};

    for (dump->form = forms; !text_matches(buffer_text(dump->head), dump->form->pattern);)
        dump->form++;
    if (dump->form->fault)
        return fail(error, "%s", dump->form->fault);
    dump->facts.type = dump->form->type;
    if (!text_equal(dump->form->type, "sqlite"))
        dump->filter = dump_filter_new(dump->arena, &dump->facts, pack, dump->writer);
    return (!dump->filter || !dump->writer || tar_writer_begin(dump->writer, &member, error)) &&
           pass_on(dump, dump->head->bytes, dump->head->length, error);
}

bool dump_write(struct dump *dump, const void *bytes, size_t length, struct error *error)
{
    size_t room = HEAD - dump->head->length, taken = length < room ? length : room;

    (void)buffer_append(dump->head, bytes, taken); /* it fits */
    return taken == length || ((dump->form || take_head(dump, error)) &&
                               pass_on(dump, (const char *)bytes + taken, length - taken, error));
}

bool dump_end(struct dump *dump, struct error *error)
{
    if (!dump->form && !take_head(dump, error))
        return false;
    if (!dump->filter)
        return settle(dump, COPY_NAME, !dump->form->is_database, error);
    return dump_filter_finish(dump->filter, error) &&
           pack(dump->writer, END_MARK, strlen(END_MARK), error);
}
