/*
 * This splits a dump into statements as the database's client will, byte by byte. The start of
 * each is held back until it can be judged, and the rest shares its fate.
 */
#include "contrib/kubectl-nextcloud/import/dump_filter.h"

#include <ctype.h>
#include <string.h>

#include "contrib/kubectl-nextcloud/import/dump_rows.h"
#include "contrib/kubectl-nextcloud/import/statement.h"
#include "lib/base/text.h"

enum { MOST_HELD = 8192, MOST_PENDING = 64 << 10, SHORT_TEXT = 256 };

enum place { IN_CODE, IN_QUOTES, IN_DOLLARS, IN_REMARK, IN_COMMENT, IN_COMMAND, IN_COPY };

/* The start of a text, which stays terminated. */
struct excerpt {
    char text[SHORT_TEXT];
    size_t length;
};

struct dump_filter {
    struct dump_facts *facts;
    dump_filter_sink *sink;
    void *context;
    bool is_mysql, is_complete;
    long line;

    char window[3]; /* the byte in hand, and the two after it */
    size_t seen;

    enum place place;
    char quote, last;
    bool has_escapes, is_escaped;
    size_t comment_length;
    struct excerpt dollars, passage, database; /* a passage is a remark, a row or a run of text */

    struct excerpt words; /* of the statement, if one has begun */
    bool is_judged, is_left_out;
    struct dump_rows rows;

    char pending[MOST_PENDING + MOST_HELD + 1];
    size_t pending_length, held; /* the last `held` bytes await the verdict */
};

static void excerpt_add(struct excerpt *excerpt, char byte)
{
    if (excerpt->length + 1 < SHORT_TEXT) {
        excerpt->text[excerpt->length++] = byte;
        excerpt->text[excerpt->length] = '\0';
    }
}

static void excerpt_clear(struct excerpt *excerpt)
{
    excerpt->text[excerpt->length = 0] = '\0';
}

struct dump_filter *dump_filter_new(struct arena *arena, struct dump_facts *facts,
                                    dump_filter_sink *sink, void *context)
{
    struct dump_filter *filter = arena_alloc(arena, sizeof *filter);

    filter->facts = facts;
    filter->sink = sink;
    filter->context = context;
    filter->is_mysql = text_equal(facts->type, "mysql");
    filter->line = 1;
    return filter;
}

static char blank(char byte)
{
    return byte == '\n' ? '\n' : ' ';
}

static bool refuse_command(const struct dump_filter *filter, struct error *error)
{
    return fail(error, "line %ld is a command for the database's client, and no SQL; remove it",
                filter->line);
}

static bool judge(struct dump_filter *filter, struct error *error)
{
    SCOPED_ARENA(arena);
    const char *words = filter->words.text, *table = statement_table(arena, words);
    enum verdict verdict = statement_judge(words, filter->is_mysql);
    char *end = filter->pending + filter->pending_length, *held = end - filter->held;

    if (verdict == VERDICT_COMMAND)
        return refuse_command(filter, error);
    if (verdict == VERDICT_OTHER_SCHEMA)
        return fail(error,
                    "the table %s lies outside the schema public; move Nextcloud's tables there, "
                    "and dump with --schema=public",
                    table ? table : "that is created there");
    if (verdict == VERDICT_SWITCH) {
        if (filter->database.length && !text_equal(filter->database.text, words))
            return fail(error, "it holds several databases; dump Nextcloud's alone");
        filter->database = filter->words;
    }
    if (table && text_starts_with(words, "CREATE "))
        filter->is_complete = false;

    bool is_wanted = table && dump_facts_take_table(filter->facts, table);
    dump_rows_begin(&filter->rows, is_wanted ? filter->facts : NULL, table, words,
                    filter->is_mysql);
    filter->is_judged = true;
    filter->is_left_out = verdict != VERDICT_LOAD;
    filter->held = 0;
    for (; held < end; held++)
        if (filter->is_left_out)
            *held = blank(*held);
        else
            dump_rows_take_statement(&filter->rows, *held);
    return true;
}

static bool end_statement(struct dump_filter *filter, struct error *error)
{
    if (!filter->is_judged && !judge(filter, error))
        return false;
    bool is_copy = !filter->is_mysql && text_starts_with(filter->words.text, "COPY ");

    filter->place = is_copy ? IN_COPY : IN_CODE;
    filter->is_judged = filter->is_left_out = false;
    excerpt_clear(&filter->words);
    excerpt_clear(&filter->passage);
    return true;
}

static bool starts_remark(const struct dump_filter *filter)
{
    const char *at = filter->window;

    if (filter->is_mysql)
        return at[0] == '#' || (at[0] == '-' && at[1] == '-' && isspace((unsigned char)at[2]));
    return at[0] == '-' && at[1] == '-';
}

static bool is_in_name(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$';
}

/* PostgreSQL quotes a function's body as $$...$$ or $_$...$_$, and pg_dump uses no other tags. */
static bool starts_dollars(const struct dump_filter *filter)
{
    const char *at = filter->window;

    return !filter->is_mysql && at[0] == '$' && !is_in_name(filter->last) &&
           (at[1] == '$' || at[1] == '_');
}

static bool step_in_code(struct dump_filter *filter, char byte, struct error *error)
{
    const char *at = filter->window;

    if (starts_remark(filter)) {
        filter->place = IN_REMARK;
        excerpt_clear(&filter->passage);
    } else if (byte == '/' && at[1] == '*' && !(filter->is_mysql && at[2] == '!')) {
        filter->place = IN_COMMENT;
        filter->comment_length = 1;
    } else if (byte == '\\') {
        if (filter->words.length || filter->is_mysql)
            return refuse_command(filter, error);
        filter->place = IN_COMMAND;
    } else if (byte == '\'' || byte == '"' || (byte == '`' && filter->is_mysql)) {
        filter->place = IN_QUOTES;
        filter->quote = byte;
        filter->has_escapes = filter->is_mysql ? byte != '`' : byte == '\'' && filter->last == 'E';
    } else if (starts_dollars(filter)) {
        filter->place = IN_DOLLARS;
        filter->dollars = (struct excerpt){"$", 1};
        excerpt_clear(&filter->passage);
    }
    return true;
}

static void step_in_dollars(struct dump_filter *filter, char byte)
{
    const struct excerpt *tag = &filter->dollars;

    if (tag->length < 2 || tag->text[tag->length - 1] != '$') {
        excerpt_add(&filter->dollars, byte);
        return;
    }
    excerpt_add(&filter->passage, byte);
    if (text_equal(filter->passage.text, tag->text))
        filter->place = IN_CODE;
    else if (byte == '$')
        filter->passage = (struct excerpt){"$", 1};
}

static void step_in_copy(struct dump_filter *filter, char byte)
{
    dump_rows_take_copy(&filter->rows, byte);
    if (byte == '\n') {
        if (text_equal(filter->passage.text, "\\."))
            filter->place = IN_CODE;
        excerpt_clear(&filter->passage);
    } else if (byte != '\r')
        excerpt_add(&filter->passage, byte);
}

static void step_in_remark(struct dump_filter *filter, char byte)
{
    excerpt_add(&filter->passage, byte);
    if (byte != '\n' && filter->window[1])
        return;
    filter->place = IN_CODE;
    if (text_starts_with(filter->passage.text, "- PostgreSQL database dump complete") ||
        text_starts_with(filter->passage.text, "- Dump completed"))
        filter->is_complete = true;
}

/* Moves `place` past a byte. */
static bool step(struct dump_filter *filter, char byte, struct error *error)
{
    switch (filter->place) {
    case IN_CODE:
        return step_in_code(filter, byte, error);
    case IN_QUOTES:
        if (byte == filter->quote && !filter->is_escaped)
            filter->place = IN_CODE;
        filter->is_escaped = byte == '\\' && filter->has_escapes && !filter->is_escaped;
        break;
    case IN_DOLLARS:
        step_in_dollars(filter, byte);
        break;
    case IN_REMARK:
        step_in_remark(filter, byte);
        break;
    case IN_COMMENT:
        if (++filter->comment_length >= strlen("/**/") && filter->last == '*' && byte == '/')
            filter->place = IN_CODE;
        break;
    case IN_COPY:
        step_in_copy(filter, byte);
        break;
    case IN_COMMAND:
        break;
    }
    return true;
}

static bool is_outside_sql(enum place place)
{
    return place == IN_REMARK || place == IN_COMMENT || place == IN_COPY;
}

static bool flush(struct dump_filter *filter, struct error *error)
{
    size_t length = filter->pending_length;

    filter->pending_length = 0;
    return filter->sink(filter->context, filter->pending, length, error);
}

static bool take(struct dump_filter *filter, struct error *error)
{
    const char byte = filter->window[0];
    enum place before = filter->place;
    struct excerpt *words = &filter->words;

    if (!step(filter, byte, error))
        return false;
    if (!is_outside_sql(before) && !is_outside_sql(filter->place) && !isspace((unsigned char)byte))
        excerpt_add(words, byte);
    else if (words->length && words->text[words->length - 1] != ' ')
        excerpt_add(words, ' ');
    filter->pending[filter->pending_length++] = (char)(filter->is_left_out ? blank(byte) : byte);
    if (filter->is_judged)
        dump_rows_take_statement(&filter->rows, byte);
    else if (words->length)
        filter->held++;

    if ((before == IN_CODE && byte == ';') || (before == IN_COMMAND && byte == '\n')) {
        if (!end_statement(filter, error))
            return false;
    } else if (filter->held == MOST_HELD && !judge(filter, error))
        return false;
    filter->last = byte;
    filter->line += byte == '\n';
    return filter->held || filter->pending_length < MOST_PENDING || flush(filter, error);
}

bool dump_filter_feed(struct dump_filter *filter, const char *bytes, size_t length,
                      struct error *error)
{
    char *window = filter->window;

    for (size_t i = 0; i < length; i++) {
        window[0] = window[1];
        window[1] = window[2];
        window[2] = bytes[i];
        if (++filter->seen == sizeof filter->window && !memcmp(window, "\xef\xbb\xbf", 3))
            memset(window, ' ', sizeof filter->window); /* an editor's byte order mark */
        if (filter->seen >= sizeof filter->window && !take(filter, error))
            return false;
    }
    return true;
}

bool dump_filter_finish(struct dump_filter *filter, struct error *error)
{
    /* These push the last two bytes out of the window. */
    if (!dump_filter_feed(filter, "\0", 2, error))
        return false;
    if (filter->place == IN_COMMAND && !end_statement(filter, error))
        return false;
    if (!filter->is_complete || filter->words.length || filter->place != IN_CODE)
        return fail(error,
                    "it is cut: it stops at line %ld, without the comment that ends a whole dump; "
                    "dump the database again",
                    filter->line);
    return flush(filter, error);
}
