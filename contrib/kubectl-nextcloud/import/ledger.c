/* SQLite keeps a database without a name in memory while it is small, and on disk after that. */
#include "contrib/kubectl-nextcloud/import/ledger.h"

#include <sqlite3.h>
#include <string.h>

#include "contrib/kubectl-nextcloud/import/layout.h"
#include "lib/base/text.h"

enum { SUM_DIGITS = 64 };

struct ledger {
    sqlite3 *database;
    sqlite3_stmt *add, *expect, *compare;
};

static const char schema[] = "PRAGMA journal_mode = OFF; BEGIN;"
                             "CREATE TABLE seen (path TEXT PRIMARY KEY, sum TEXT) WITHOUT ROWID;"
                             "CREATE TABLE listed (path TEXT PRIMARY KEY, sum TEXT) WITHOUT ROWID";

/* This changes no row if it conflicts with one, unless both are folders. */
static const char add_query[] = "INSERT INTO seen VALUES (?1, ?2) ON CONFLICT DO UPDATE "
                                "SET sum = NULL WHERE sum IS NULL AND ?2 IS NULL";

static const char compare_query[] =
    "SELECT path, iif(seen.sum IS NULL, 'is missing', 'is damaged: its checksum differs') "
    "FROM listed LEFT JOIN seen USING (path) WHERE seen.sum IS NOT listed.sum UNION ALL "
    "SELECT path, 'is not in " LAYOUT_SUMS "' FROM seen "
    "WHERE sum <> '' AND path <> '" LAYOUT_SUMS "' AND path NOT IN (SELECT path FROM listed)";

static void close_ledger(void *resource)
{
    struct ledger *ledger = resource;

    sqlite3_finalize(ledger->add);
    sqlite3_finalize(ledger->expect);
    sqlite3_finalize(ledger->compare);
    sqlite3_close(ledger->database);
}

static bool fail_as_sqlite(const struct ledger *ledger, struct error *error)
{
    return fail(error, "cannot keep the list of files: %s; set TMPDIR to a folder with room",
                sqlite3_errmsg(ledger->database));
}

static bool prepare(struct ledger *ledger, const char *query, sqlite3_stmt **statement_r)
{
    return sqlite3_prepare_v2(ledger->database, query, -1, statement_r, NULL) == SQLITE_OK;
}

struct ledger *ledger_new(struct arena *arena, struct error *error)
{
    struct ledger *ledger = arena_keep(arena, arena_alloc(arena, sizeof *ledger), close_ledger);

    if (sqlite3_open("", &ledger->database) == SQLITE_OK &&
        sqlite3_exec(ledger->database, schema, NULL, NULL, NULL) == SQLITE_OK &&
        prepare(ledger, add_query, &ledger->add) &&
        prepare(ledger, "INSERT OR REPLACE INTO listed VALUES (?1, ?2)", &ledger->expect) &&
        prepare(ledger, compare_query, &ledger->compare))
        return ledger;
    (void)fail_as_sqlite(ledger, error);
    return NULL;
}

static bool insert(struct ledger *ledger, sqlite3_stmt *statement, const char *path, size_t length,
                   const char *sum, struct error *error)
{
    return (sqlite3_reset(statement) == SQLITE_OK &&
            sqlite3_bind_text(statement, 1, path, (int)length, SQLITE_STATIC) == SQLITE_OK &&
            sqlite3_bind_text(statement, 2, sum, -1, SQLITE_STATIC) == SQLITE_OK &&
            sqlite3_step(statement) == SQLITE_DONE) ||
           fail_as_sqlite(ledger, error);
}

static bool add_one(struct ledger *ledger, const char *path, size_t length, const char *sum,
                    struct error *error)
{
    return insert(ledger, ledger->add, path, length, sum, error) &&
           (sqlite3_changes(ledger->database) ||
            fail(error, "\"%.*s\" comes twice, or as both a file and a folder; pack it anew",
                 (int)length, path));
}

bool ledger_add(struct ledger *ledger, const char *path, const char *sum, struct error *error)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (!add_one(ledger, path, (size_t)(slash - path), NULL, error))
            return false;
    return add_one(ledger, path, strlen(path), sum, error);
}

/* A line that starts with a backslash has escapes in its name. */
static const char *unescape(struct arena *arena, const char *name)
{
    char *plain = arena_alloc(arena, strlen(name) + 1), *end = plain;

    for (; *name; name++)
        if (name[0] != '\\' || !name[1])
            *end++ = *name;
        else if (*++name == 'n')
            *end++ = '\n';
        else
            *end++ = *name == 'r' ? '\r' : '\\';
    return plain;
}

bool ledger_expect(struct ledger *ledger, const char *line, struct error *error)
{
    SCOPED_ARENA(arena);
    bool has_escapes = *line == '\\';
    const char *sum = line + has_escapes;

    if (strspn(sum, "0123456789abcdef") != SUM_DIGITS || strlen(sum) < SUM_DIGITS + strlen("  x"))
        return fail(error, LAYOUT_SUMS " is damaged; copy the export again");
    const char *name = sum + SUM_DIGITS + strlen("  ");
    const char *path = layout_clean(arena, has_escapes ? unescape(arena, name) : name, error);
    return path && insert(ledger, ledger->expect, path, strlen(path),
                          text_copy(arena, sum, SUM_DIGITS), error);
}

bool ledger_compare(struct ledger *ledger, struct error *error)
{
    int outcome = sqlite3_step(ledger->compare);

    if (outcome != SQLITE_ROW)
        return outcome == SQLITE_DONE || fail_as_sqlite(ledger, error);
    return fail(error,
                "\"%.500s\" %s; copy the export again or, if you have changed it yourself, "
                "remove " LAYOUT_MANIFEST " from it",
                (const char *)sqlite3_column_text(ledger->compare, 0),
                (const char *)sqlite3_column_text(ledger->compare, 1));
}
