/* Tables are known by the end of their names, since config.php may come after the dump. */
#include "contrib/kubectl-nextcloud/import/dump_facts.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

/* A migration is named like 33000Date20250819110529. */
enum { MIGRATIONS_PER_MAJOR = 1000, MOST_NAMES = 20000 };

struct dump_facts dump_facts_new(struct arena *arena)
{
    return (struct dump_facts){.tables = json_build(arena, "{}"),
                               .apps = json_build(arena, "{}"),
                               .app_data = json_build(arena, "{}"),
                               .homes = json_build(arena, "{}"),
                               .filled = json_build(arena, "{}")};
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && text_equal(text + strlen(text) - strlen(end), end);
}

static void note(json_object *names, const char *name, bool value)
{
    SCOPED_ARENA(arena);

    if (json_count(names) < MOST_NAMES)
        json_put(names, name, json_boolean(arena, value));
}

const char *dump_facts_columns(const char *table)
{
    if (ends_with(table, "appconfig"))
        return "appid, configkey, configvalue";
    if (ends_with(table, "storages"))
        return "numeric_id, id";
    if (ends_with(table, "migrations"))
        return "app, version";
    return ends_with(table, "filecache") ? "fileid, storage, path" : NULL;
}

bool dump_facts_take_table(struct dump_facts *facts, const char *table)
{
    if (!dump_facts_columns(table))
        return false;
    note(facts->tables, table, true);
    return true;
}

static void note_home(struct dump_facts *facts, const char *id, const char *number)
{
    SCOPED_ARENA(arena);

    if (text_starts_with(id, "home::") && json_count(facts->homes) < MOST_NAMES)
        json_put(facts->homes, id + strlen("home::"), json_string(arena, number));
}

void dump_facts_take_row(struct dump_facts *facts, const char *table,
                         const char *const fields[DUMP_FIELDS])
{
    if (ends_with(table, "filecache")) {
        if (text_starts_with(fields[2], "appdata_") && !strchr(fields[2], '/'))
            note(facts->app_data, fields[2], true);
        if (text_starts_with(fields[2], "files/") && !json_member(facts->filled, fields[1]))
            note(facts->filled, fields[1], true);
    } else if (ends_with(table, "storages")) {
        /* The order of these columns depends on the age of the installation. */
        note_home(facts, fields[0], fields[1]);
        note_home(facts, fields[1], fields[0]);
    } else if (ends_with(table, "appconfig")) {
        if (text_equal(fields[1], "enabled") && (text_equal(fields[2], "yes") || *fields[2] == '['))
            note(facts->apps, fields[0], text_equal(fields[2], "yes"));
    } else if (text_equal(fields[0], "core")) {
        long major = strtol(fields[1], NULL, 10) / MIGRATIONS_PER_MAJOR;
        facts->migrated_to = major > facts->migrated_to ? major : facts->migrated_to;
    }
}
