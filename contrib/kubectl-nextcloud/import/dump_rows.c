/* The values that matter are plain words and numbers, so an escape stands for its own letter. */
#include "contrib/kubectl-nextcloud/import/dump_rows.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/text.h"

static void start_row(struct dump_rows *rows)
{
    rows->field = rows->length = 0;
    for (size_t i = 0; i < DUMP_FIELDS; i++)
        rows->fields[i][0] = '\0';
}

static void end_row(struct dump_rows *rows)
{
    dump_facts_take_row(rows->facts, rows->table,
                        TEXTS(rows->fields[0], rows->fields[1], rows->fields[2]));
    start_row(rows);
}

static void end_field(struct dump_rows *rows)
{
    rows->field++;
    rows->length = 0;
}

static void add(struct dump_rows *rows, char byte)
{
    if (rows->field < DUMP_FIELDS && rows->length + 1 < DUMP_FIELD_SIZE) {
        rows->fields[rows->field][rows->length++] = byte;
        rows->fields[rows->field][rows->length] = '\0';
    }
}

void dump_rows_begin(struct dump_rows *rows, struct dump_facts *facts, const char *table,
                     const char *words, bool has_escapes)
{
    *rows = (struct dump_rows){
        .facts = facts, .is_insert = strstr(words, " INTO "), .has_escapes = has_escapes};
    (void)snprintf(rows->table, sizeof rows->table, "%s", text_or(table, ""));
}

/* A list of columns reads as one more row, which says nothing. */
void dump_rows_take_statement(struct dump_rows *rows, char byte)
{
    if (!rows->facts || !rows->is_insert)
        return;
    bool follows_string = rows->follows_string;
    rows->follows_string = false;
    if (rows->is_escaped) {
        rows->is_escaped = false;
        add(rows, byte);
    } else if (byte == '\'') {
        if (follows_string) /* a doubled quote */
            add(rows, byte);
        rows->follows_string = rows->is_quoted;
        rows->is_quoted = !rows->is_quoted;
    } else if (rows->is_quoted && rows->has_escapes && byte == '\\')
        rows->is_escaped = true;
    else if (rows->is_quoted || (rows->depth == 1 && isdigit((unsigned char)byte)))
        add(rows, byte);
    else if (byte == '(')
        rows->depth++;
    else if (byte == ')' && --rows->depth == 0)
        end_row(rows);
    else if (byte == ',' && rows->depth == 1)
        end_field(rows);
}

void dump_rows_take_copy(struct dump_rows *rows, char byte)
{
    if (!rows->facts || byte == '\r')
        return;
    if (byte == '\n')
        end_row(rows);
    else if (byte == '\t')
        end_field(rows);
    else
        add(rows, byte);
}
