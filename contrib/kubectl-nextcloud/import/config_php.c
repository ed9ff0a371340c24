/* Only the top level of $CONFIG matters, so this knows PHP's tokens and none of its grammar. */
#include "contrib/kubectl-nextcloud/import/config_php.h"

#include <ctype.h>
#include <string.h>

#include "lib/base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct token {
    const char *string; /* the value of a string literal */
    const char *word;   /* anything else; neither is set at the end of the text */
};

struct parser {
    struct arena *arena;
    const char *next;
    struct token token;
};

static const char *past(const char *text, const char *end)
{
    const char *found = strstr(text, end);
    return found ? found + strlen(end) : text + strlen(text);
}

static const char *past_comments(const char *text)
{
    for (;;)
        if (isspace((unsigned char)*text))
            text++;
        else if (text[0] == '#' || (text[0] == '/' && text[1] == '/'))
            text += strcspn(text, "\r\n");
        else if (text[0] == '/' && text[1] == '*')
            text = past(text + 2, "*/");
        else
            return text;
}

static struct token read_string(struct parser *parser)
{
    const char quote = *parser->next, *start = parser->next + 1, *end = start;

    while (*end && *end != quote)
        end += *end == '\\' && end[1] ? 2 : 1;
    parser->next = *end ? end + 1 : end;
    char *value = arena_alloc(parser->arena, (size_t)(end - start) + 1), *put = value;
    for (; start < end; start++) {
        start += start[0] == '\\' && (start[1] == quote || start[1] == '\\');
        *put++ = *start;
    }
    return (struct token){.string = *end ? value : NULL};
}

static void advance(struct parser *parser)
{
    const char *start = parser->next = past_comments(parser->next);
    size_t length = *start == '$';

    if (*start == '\'' || *start == '"') {
        parser->token = read_string(parser);
        return;
    }
    while (isalnum((unsigned char)start[length]) || start[length] == '_')
        length++;
    if (!length && *start)
        length = start[0] == '=' && start[1] == '>' ? 2 : 1;
    parser->next += length;
    parser->token = (struct token){.word = length ? text_copy(parser->arena, start, length) : NULL};
}

static bool is_at(const struct parser *parser, const char *const *words)
{
    return text_is_among(parser->token.word, words);
}

static bool is_at_end(const struct parser *parser)
{
    return !parser->token.string && !parser->token.word;
}

static bool accept(struct parser *parser, const char *word)
{
    if (!parser->token.word || strcasecmp(parser->token.word, word) != 0)
        return false;
    advance(parser);
    return true;
}

static bool accept_array(struct parser *parser)
{
    return accept(parser, "[") || (accept(parser, "array") && accept(parser, "("));
}

/* Steps to the end of an expression, of which `depth` brackets are open, and counts its tokens. */
static long skip_expression(struct parser *parser, long depth)
{
    long tokens = 0;

    for (; !is_at_end(parser) && (depth || !is_at(parser, TEXTS(",", ";", "=>", ")", "]")));
         tokens++) {
        depth += is_at(parser, TEXTS("(", "[")) - is_at(parser, TEXTS(")", "]"));
        advance(parser);
    }
    return tokens;
}

static json_object *read_value(struct parser *parser)
{
    struct arena *arena = parser->arena;
    struct token first = parser->token;

    if (accept_array(parser))
        return skip_expression(parser, 1) > 1 ? json_build(arena, "['...']")
                                              : json_build(arena, "[]");
    if (skip_expression(parser, 0) != 1)
        return json_build(arena, "{}");
    if (first.string)
        return json_string(arena, first.string);
    const char *word = text_lower(arena, first.word);
    if (text_equal(word, "null"))
        return NULL;
    return text_matches(word, "^(true|false|[0-9]+)$") ? json_string(arena, word)
                                                       : json_build(arena, "{}");
}

static bool read_settings(struct parser *parser, json_object *settings)
{
    do {
        const char *key = json_text(read_value(parser), "");
        json_object *value = accept(parser, "=>") ? read_value(parser) : NULL;
        if (key)
            json_put(settings, key, value);
    } while (accept(parser, ","));
    return accept(parser, ")") || accept(parser, "]");
}

/* What follows "$CONFIG[". */
static void read_one_setting(struct parser *parser, json_object *settings)
{
    const char *key = json_text(read_value(parser), "");

    if (key && accept(parser, "]") && accept(parser, "="))
        json_put(settings, key, read_value(parser));
}

const char *config_php_trim(const char *text)
{
    text += text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return text + strspn(text, " \t\r\n");
}

json_object *config_php_read(struct arena *arena, const char *text, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct parser parser = {scratch, config_php_trim(text)};
    json_object *settings = NULL;

    if (strncasecmp(parser.next, "<?php", strlen("<?php")) != 0) {
        error_set(error, NO_REASON,
                  "it does not start with <?php; give the file as Nextcloud has it");
        return NULL;
    }
    for (advance(&parser); !is_at_end(&parser);)
        if (!accept(&parser, "$CONFIG"))
            advance(&parser);
        else if (accept(&parser, "[")) {
            settings = settings ? settings : json_build(arena, "{}");
            read_one_setting(&parser, settings);
        } else if (accept(&parser, "=") && accept_array(&parser)) {
            settings = json_build(arena, "{}");
            if (!read_settings(&parser, settings)) {
                error_set(error, NO_REASON, "its $CONFIG is cut or damaged; copy the file again");
                return NULL;
            }
        }
    if (!settings)
        error_set(error, NO_REASON, "it sets no $CONFIG; give the file as Nextcloud has it");
    return settings;
}
