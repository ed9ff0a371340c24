/* The database is a stranger's, so nothing in it may name another file. */
#include "contrib/kubectl-nextcloud/import/sqlite_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "contrib/kubectl-nextcloud/follow.h"
#include "lib/base/buffer.h"
#include "lib/base/folder.h"
#include "lib/base/text.h"

enum { LONGEST_STATEMENT = 256 << 20, STEPS_PER_LOOK = 100000 };

struct sqlite_copy {
    struct arena *arena;
    char *folder; /* NULL until it is needed */
};

struct sqlite_copy *sqlite_copy_new(struct arena *arena)
{
    struct sqlite_copy *copy = arena_alloc(arena, sizeof *copy);

    copy->arena = arena;
    return copy;
}

static void remove_folder(void *path)
{
    struct error nobody_to_tell;

    (void)folder_remove(path, &nobody_to_tell);
}

static bool make_folder(struct sqlite_copy *copy)
{
    const char *parent = getenv("TMPDIR");

    copy->folder = mkdtemp(text_format(copy->arena, "%s/kubectl-nextcloud-XXXXXX",
                                       parent && *parent ? parent : "/tmp"));
    return copy->folder && arena_keep(copy->arena, copy->folder, remove_folder);
}

static bool append(const char *path, const void *bytes, size_t length)
{
    FILE *file = fopen(path, "ae");

    if (!file)
        return false;
    bool is_written = fwrite(bytes, 1, length, file) == length;
    return fclose(file) == 0 && is_written;
}

bool sqlite_copy_append(struct sqlite_copy *copy, const char *name, const void *bytes,
                        size_t length, struct error *error)
{
    SCOPED_ARENA(arena);

    return ((copy->folder || make_folder(copy)) &&
            append(text_format(arena, "%s/%s", copy->folder, name), bytes, length)) ||
           fail(error, "cannot make a temporary copy: %s; set TMPDIR to a folder with room",
                strerror(errno));
}

bool sqlite_copy_has(const struct sqlite_copy *copy, const char *name)
{
    return copy->folder && !strchr(name, '/') &&
           access(text_format(copy->arena, "%s/%s", copy->folder, name), F_OK) == 0;
}

static void close_database(void *database)
{
    sqlite3_close_v2(database);
}

static void close_file(void *file)
{
    (void)fclose(file); /* it was only read */
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static int is_unwanted(void *context)
{
    return follow_is_stopped();
}

static bool fail_as_sqlite(sqlite3 *database, struct error *error)
{
    return fail(error,
                "SQLite cannot read it: %s; copy the database again while Nextcloud is stopped",
                sqlite3_errmsg(database));
}

static bool run(sqlite3 *database, const char *statements, struct error *error)
{
    return sqlite3_exec(database, statements, NULL, NULL, NULL) == SQLITE_OK ||
           fail_as_sqlite(database, error);
}

static bool run_lines(sqlite3 *database, FILE *file, struct buffer *statement, struct error *error)
{
    char piece[BUFSIZ];

    while (fgets(piece, sizeof piece, file)) {
        if (!buffer_append(statement, piece, strlen(piece)))
            return fail(error, "a statement is longer than %d MiB; give the database's own file",
                        LONGEST_STATEMENT >> 20);
        if (!strchr(piece, ';') || !sqlite3_complete(statement->bytes))
            continue;
        if (!run(database, statement->bytes, error))
            return false;
        buffer_drop_front(statement, statement->length);
    }
    return !ferror(file) || fail(error, "cannot read its copy: %s", strerror(errno));
}

static bool load_text(struct arena *arena, sqlite3 *database, const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return fail(error, "cannot read its copy: %s", strerror(errno));
    arena_keep(arena, file, close_file);
    return run_lines(database, file, buffer_new(arena, LONGEST_STATEMENT), error) &&
           (sqlite3_get_autocommit(database) ||
            fail(error, "it is cut: it does not end in COMMIT; dump the database again"));
}

static sqlite3_stmt *query(struct arena *arena, sqlite3 *database, const char *text)
{
    sqlite3_stmt *statement = NULL;

    if (sqlite3_prepare_v2(database, text, -1, &statement, NULL) != SQLITE_OK)
        return NULL; /* which sqlite3_step() refuses in its turn */
    return arena_keep(arena, statement, finalize);
}

static const char *column(sqlite3_stmt *row, int index)
{
    return text_or((const char *)sqlite3_column_text(row, index), "");
}

static bool check_pages(struct arena *arena, sqlite3 *database, struct error *error)
{
    sqlite3_stmt *check = query(arena, database, "PRAGMA quick_check(1)");

    if (sqlite3_step(check) != SQLITE_ROW)
        return fail_as_sqlite(database, error);
    return text_equal(column(check, 0), "ok") ||
           fail(error, "it is damaged: %.200s; copy the database again while Nextcloud is stopped",
                column(check, 0));
}

static bool read_rows(sqlite3 *database, const char *table, struct dump_facts *facts)
{
    SCOPED_ARENA(arena);
    const char *text = arena_keep(
        arena,
        memory_checked(sqlite3_mprintf("SELECT %s FROM \"%w\"", dump_facts_columns(table), table)),
        sqlite3_free);
    sqlite3_stmt *row = query(arena, database, text);
    int outcome = SQLITE_DONE;

    /* An app's table may have such a name, and other columns. */
    while (row && (outcome = sqlite3_step(row)) == SQLITE_ROW)
        dump_facts_take_row(facts, table, TEXTS(column(row, 0), column(row, 1), column(row, 2)));
    return outcome == SQLITE_DONE;
}

static bool read_facts(struct arena *arena, sqlite3 *database, struct dump_facts *facts,
                       struct error *error)
{
    sqlite3_stmt *tables =
        query(arena, database, "SELECT name FROM sqlite_master WHERE type = 'table'");
    int outcome;

    while ((outcome = sqlite3_step(tables)) == SQLITE_ROW)
        if (dump_facts_take_table(facts, column(tables, 0)) &&
            !read_rows(database, column(tables, 0), facts))
            break;
    return outcome == SQLITE_DONE || fail_as_sqlite(database, error);
}

const char *sqlite_copy_settle(struct sqlite_copy *copy, const char *name, bool is_text,
                               struct dump_facts *facts, struct error *error)
{
    SCOPED_ARENA(arena);
    const char *given = text_format(copy->arena, "%s/%s", copy->folder, name);
    const char *path = is_text ? text_format(copy->arena, "%s.loaded", given) : given;
    sqlite3 *database = NULL;
    int opened = sqlite3_open(path, &database);

    arena_keep(arena, memory_checked(database), close_database);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_progress_handler(database, STEPS_PER_LOOK, is_unwanted, NULL);
    /* Leaving the write-ahead log folds that into the database. */
    bool is_sound =
        (opened == SQLITE_OK || fail_as_sqlite(database, error)) &&
        run(database, "PRAGMA synchronous = OFF; PRAGMA journal_mode = DELETE", error) &&
        (!is_text || load_text(arena, database, given, error)) &&
        check_pages(arena, database, error) && read_facts(arena, database, facts, error);
    return is_sound ? path : NULL;
}
