/* Picking the rows out of a dump's INSERT and COPY statements, for dump_facts.h. */
#pragma once

#include "contrib/kubectl-nextcloud/import/dump_facts.h"

struct dump_rows {
    struct dump_facts *facts; /* NULL while no rows are wanted */
    char table[DUMP_FIELD_SIZE], fields[DUMP_FIELDS][DUMP_FIELD_SIZE];
    size_t field, length;
    bool is_insert, has_escapes, is_quoted, is_escaped, follows_string;
    long depth;
};

/* `words` are those of statement.h. `has_escapes` says that a backslash escapes in a string. */
void dump_rows_begin(struct dump_rows *rows, struct dump_facts *facts, const char *table,
                     const char *words, bool has_escapes);

/* Each byte of the statement, and then each byte of the data that follows a COPY. */
void dump_rows_take_statement(struct dump_rows *rows, char byte);
void dump_rows_take_copy(struct dump_rows *rows, char byte);
