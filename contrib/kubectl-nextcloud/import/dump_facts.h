/* What the checks want to know of a Nextcloud's database, gathered row by row. */
#pragma once

#include "lib/base/json.h"

/* Of a row, only the start of its first fields is looked at. */
enum { DUMP_FIELDS = 3, DUMP_FIELD_SIZE = 128 };

struct dump_facts {
    const char *type;      /* as in spec.database.type; NULL until a dump has been seen */
    json_object *tables;   /* those that are wanted, as keys */
    json_object *apps;     /* of each enabled app, whether it is so for all accounts */
    json_object *app_data; /* the folders appdata_INSTANCEID, as keys */
    long migrated_to;      /* the newest major version whose migrations have run; or 0 */
    json_object *homes;    /* of each account that has one, its storage's number */
    json_object *filled;   /* the numbers of the storages in which users have files, as keys */
};

struct dump_facts dump_facts_new(struct arena *arena);

/* Notes that the table exists, and says whether its rows are wanted. */
bool dump_facts_take_table(struct dump_facts *facts, const char *table);

/* Its first columns, as a server has them. SQLite reorders them when it changes a table. */
const char *dump_facts_columns(const char *table);

void dump_facts_take_row(struct dump_facts *facts, const char *table,
                         const char *const fields[DUMP_FIELDS]);
