/* Commands as people write them, and output as a status can hold it. */
#include "lib/model/instance/command.h"

#include <ctype.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/kube/intake.h"
#include "lib/kube/object.h"
#include "lib/model/api/kind.h"
#include "lib/model/api/phase.h"

#define TTL "ttlSecondsAfterFinished"
#define CUT_MARK "\n[cut]"
#define TOO_LONG "is longer than 16 KiB; shorten it"

/* A line has room for any quoting of the longest command. */
enum { MAX_COMMAND_BYTES = 16 << 10, MAX_LINE_BYTES = 8 * MAX_COMMAND_BYTES };
enum { FORMER_DEFAULT_TTL = 7 * 24 * 3600 };

/* Copies one word to `out`, and returns what follows it, or NULL if a quote is left open. */
static const char *read_word(const char *in, char *out)
{
    char quote = 0;

    for (; *in && (quote || !isspace((unsigned char)*in)); in++) {
        bool escapes =
            *in == '\\' && in[1] && (!quote || (quote == '"' && strchr("\"\\$`\n", in[1])));
        if (escapes) {
            if (*++in != '\n')
                *out++ = *in;
        } else if (*in == quote) {
            quote = 0;
        } else if (!quote && (*in == '\'' || *in == '"')) {
            quote = *in;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return quote ? NULL : in;
}

json_object *command_split(struct arena *arena, const char *line)
{
    json_object *words = json_build(arena, "[]");
    char *word = arena_alloc(arena, strlen(line) + 1);

    while (*line) {
        if (isspace((unsigned char)*line)) {
            line++;
        } else if (text_starts_with(line, "\\\n")) {
            line += 2;
        } else {
            line = read_word(line, word);
            if (!line)
                return NULL;
            json_append(words, json_string(arena, word));
        }
    }
    return words;
}

static bool is_plain(json_object *value)
{
    const char *text = json_spelling(value, "");
    return text &&
           (!json_text(value, "") || strlen(text) == (size_t)json_object_get_string_len(value));
}

/* Returns what is wrong with it, or NULL. */
static const char *take_command(json_object *command, json_object *arguments)
{
    SCOPED_ARENA(arena);

    if (json_object_get_string_len(command) > MAX_LINE_BYTES)
        return TOO_LONG;
    bool is_line = json_text(command, "") && is_plain(command);
    json_object *words = is_line ? command_split(arena, json_text(command, "")) : command;
    size_t first = text_equal(json_text(json_element(words, 0), ""), "php"), bytes = 0;

    if (!words && is_line)
        return "has a quote that is not closed; close it";
    if (!json_object_is_type(words, json_type_array))
        return "is neither a line nor a list of arguments; make it one";
    first = text_equal(json_text(json_element(words, first), ""), "occ") ? first + 1 : 0;
    for (size_t i = first; i < json_count(words); i++) {
        json_object *word = json_element(words, i);
        if (!is_plain(word))
            return "has an argument that is not text; quote it";
        bytes += strlen(json_spelling(word, "")) + 1;
        json_append(arguments, json_string(arena, json_spelling(word, "")));
    }
    if (bytes > MAX_COMMAND_BYTES)
        return TOO_LONG;
    return json_count(arguments) ? NULL : "is empty; remove it";
}

json_object *command_arguments(struct arena *arena, json_object *commands, struct error *error)
{
    json_object *all = json_build(arena, "[]");

    if (!intake_check(commands, "spec.commands", error))
        return NULL;
    for (size_t i = 0; i < json_count(commands); i++) {
        SCOPED_ARENA(scratch);
        json_object *arguments = json_build(scratch, "[]");
        const char *fault = take_command(json_element(commands, i), arguments);
        if (fault) {
            error_set(error, REASON_INVALID_COMMAND, "spec.commands[%zu] %s", i, fault);
            return NULL;
        }
        json_append(all, arguments);
    }
    return all;
}

static const char *quoted(struct arena *arena, const char *word)
{
    if (text_matches(word, "^[-A-Za-z0-9_:=./,@%+]+$"))
        return word;
    char *escaped = arena_alloc(arena, 4 * strlen(word) + 1), *out = escaped;
    for (; *word; word++)
        out = *word == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, word, 1);
    return text_format(arena, "'%s'", escaped);
}

const char *command_line(struct arena *arena, json_object *arguments)
{
    SCOPED_ARENA(scratch);
    json_object *words = json_build(scratch, "[]");

    json_each (argument, arguments)
        json_append(words, json_string(scratch, quoted(scratch, json_text(argument, ""))));
    return json_join(arena, words, " ");
}

const char *command_snippet(struct arena *arena, const char *bytes, size_t length, size_t limit,
                            bool was_cut)
{
    if (was_cut || length > limit) {
        size_t room = limit > strlen(CUT_MARK) ? limit - strlen(CUT_MARK) : 0;
        was_cut = true;
        length = length < room ? length : room;
    }
    char *text = text_copy(arena, bytes, length);
    text_make_printable(text, length);
    return text_format(arena, "%s%s", text, was_cut ? CUT_MARK : "");
}

bool command_snippet_is_cut(const char *snippet)
{
    size_t length = strlen(snippet), mark = strlen(CUT_MARK);
    return length >= mark && text_equal(snippet + length - mark, CUT_MARK);
}

bool command_is_finished(json_object *command)
{
    return phase_of(command) == PHASE_SUCCEEDED || phase_of(command) == PHASE_FAILED;
}

bool command_ttl_may_be_defaulted(json_object *command)
{
    return json_integer(command, "spec." TTL, 0) == FORMER_DEFAULT_TTL;
}

bool command_ttl_is_its_own(json_object *command)
{
    SCOPED_ARENA(arena);
    const char *manifest = object_annotation(command, ANNOTATION_LAST_APPLIED);
    struct error proves_nothing;
    bool was_applied = false;

    if (!command_ttl_may_be_defaulted(command))
        return true;
    if (manifest)
        return json_at(
            intake_parse(arena, manifest, strlen(manifest), kind_free_form_keys, &proves_nothing),
            "spec." TTL);
    /* Only a server-side apply owns what it wrote and no more. Other writers own defaults too. */
    json_each (manager, json_at(command, "metadata.managedFields")) {
        json_object *fields = json_at(manager, "fieldsV1.f:spec");
        if (!fields || !text_equal(json_text(manager, "operation"), "Apply"))
            continue;
        if (json_member(fields, "f:" TTL))
            return true;
        was_applied = true;
    }
    return !was_applied && object_annotation(command, ANNOTATION_OWN_TTL);
}
