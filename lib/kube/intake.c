/* Leaving out of the API server's text what would cost too much to parse. */
#include "lib/kube/intake.h"

#include <stdint.h>
#include <string.h>

#include "lib/base/buffer.h"
#include "lib/base/json_scan.h"
#include "lib/base/text.h"

#define MARK_KEY PACKAGE_NAME "/left-out"
#define MARK(cause) "{\"" MARK_KEY "\":\"" cause "\"}"

/* A text, and a copy of it with replacements, which is made only once there is one. */
struct editor {
    const char *at, *end;
    const char *uncopied;
    struct buffer *copy;
};

static struct editor editor_of(struct arena *arena, const char *text, size_t length)
{
    return (struct editor){text, text + length, text, buffer_new(arena, SIZE_MAX / 2)};
}

struct key {
    const char *text;
    size_t length;
};

/* What follows the key at the start of `path`; NULL if the path starts otherwise. */
static const char *past_key(const char *path, struct key key)
{
    return strnlen(path, key.length) == key.length && memcmp(path, key.text, key.length) == 0
               ? path + key.length
               : NULL;
}

static bool is_one_of(struct key key, const char *const *keys)
{
    for (; *keys; keys++)
        if (text_equal(past_key(*keys, key), ""))
            return true;
    return false;
}

static bool is_at(const struct editor *editor, char character)
{
    return editor->at < editor->end && *editor->at == character;
}

static bool step_over(struct editor *editor, char character)
{
    editor->at = json_scan_skip_blanks(editor->at, editor->end);
    bool found = is_at(editor, character);
    editor->at = json_scan_skip_blanks(editor->at + found, editor->end);
    return found;
}

/* Moves to the next map or list before `end` that is the value of a key. */
static bool next_container(struct editor *editor, const char *end, struct key *key_r)
{
    for (const char *quote;
         editor->at < end && (quote = memchr(editor->at, '"', (size_t)(end - editor->at)));) {
        editor->at = json_scan_skip_string(quote, editor->end);
        *key_r = (struct key){quote + 1, (size_t)(editor->at - quote - 2)};
        if (step_over(editor, ':') && (is_at(editor, '{') || is_at(editor, '[')))
            return true;
    }
    return false;
}

static bool find_container(struct editor *editor, const char *const *keys)
{
    for (struct key key; next_container(editor, editor->end, &key);)
        if (is_one_of(key, keys))
            return true;
    return false;
}

static void replace(struct editor *editor, const char *from, const char *to, const char *with)
{
    buffer_append(editor->copy, editor->uncopied, (size_t)(from - editor->uncopied));
    buffer_append(editor->copy, with, strlen(with));
    editor->uncopied = to;
}

static json_object *parse_edited(struct arena *arena, struct editor *editor, struct error *error)
{
    if (editor->copy->length == 0)
        return json_parse(arena, editor->uncopied, (size_t)(editor->end - editor->uncopied), error);
    replace(editor, editor->end, editor->end, "");
    return json_parse(arena, editor->copy->bytes, editor->copy->length, error);
}

json_object *intake_parse(struct arena *arena, const char *text, size_t length,
                          const char *const *free_form, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct editor editor = editor_of(scratch, text, length);

    while (find_container(&editor, free_form)) {
        struct json_extent field = json_scan_measure(editor.at, editor.end);
        if (!field.end) {
            error_set(error, NO_REASON, "not a JSON object: it ends early");
            return NULL;
        }
        if (field.depth > INTAKE_MAX_DEPTH)
            replace(&editor, editor.at, field.end, MARK("depth"));
        else if (field.weight > INTAKE_MAX_WEIGHT)
            replace(&editor, editor.at, field.end, MARK("weight"));
        editor.at = field.end;
    }
    return parse_edited(arena, &editor, error);
}

bool intake_check(json_object *field, const char *name, struct error *error)
{
    json_object *cause = json_member(field, MARK_KEY);

    if (text_equal(json_text(cause, ""), "depth"))
        return refuse(error, REASON_TOO_LARGE, "%s is nested more than %d deep; flatten it", name,
                      INTAKE_MAX_DEPTH);
    return !cause || refuse(error, REASON_TOO_LARGE,
                            "%s has more than %d,000 values, counting a map or list as %d; "
                            "shorten it",
                            name, INTAKE_MAX_WEIGHT / 1000, JSON_CONTAINER_WEIGHT);
}

bool intake_afford(struct intake_budget *budget, const char *text)
{
    size_t length = strlen(text);

    budget->bytes += length;
    budget->weight += json_scan_measure(text, text + length).weight;
    return budget->bytes <= BUDGET_BYTES && budget->weight <= BUDGET_WEIGHT;
}

/* The rests of those paths that lead through the key. */
static const char *const *paths_below(struct arena *arena, struct key key, const char *const *paths)
{
    const char **below = arena_alloc(arena, (text_count(paths) + 1) * sizeof *below);

    for (const char **next = below; *paths; paths++)
        if (text_starts_with(past_key(*paths, key), "."))
            *next++ = past_key(*paths, key) + 1;
    return below;
}

static void leave_out_others(struct editor *editor, const char *end, const char *const *paths)
{
    SCOPED_ARENA(arena);

    for (struct key key; next_container(editor, end, &key);) {
        const char *past = text_or(json_scan_measure(editor->at, editor->end).end, editor->end);
        const char *const *below = paths_below(arena, key, paths);
        if (!is_one_of(key, paths) && *below)
            leave_out_others(editor, past, below);
        else if (!is_one_of(key, paths))
            replace(editor, editor->at, past, "null");
        editor->at = past;
    }
}

static json_object *parse_item(struct arena *arena, const char *start, const char *end,
                               const struct intake_reader *reader, struct error *error)
{
    struct editor editor = editor_of(arena, start, (size_t)(end - start));

    leave_out_others(&editor, end, reader->paths);
    replace(&editor, end, end, "");
    return intake_parse(arena, buffer_text(editor.copy), editor.copy->length, reader->free_form,
                        error);
}

static bool take_items(struct editor *editor, const struct intake_reader *reader,
                       struct error *error)
{
    for (bool more = step_over(editor, '['); more && is_at(editor, '{');
         more = step_over(editor, ',')) {
        SCOPED_ARENA(arena);
        const char *end = text_or(json_scan_measure(editor->at, editor->end).end, editor->at);
        json_object *item = parse_item(arena, editor->at, end, reader, error);
        if (!item)
            return false;
        reader->take(item, reader->context);
        editor->at = end;
    }
    return step_over(editor, ']') || fail(error, "its items are not a list of objects");
}

json_object *intake_list(struct arena *arena, const char *text, size_t length,
                         const struct intake_reader *reader, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct editor editor = editor_of(scratch, text, length);

    if (find_container(&editor, TEXTS("items"))) {
        const char *items = editor.at;
        if (!take_items(&editor, reader, error))
            return NULL;
        replace(&editor, items, editor.at, "[]");
    }
    return parse_edited(arena, &editor, error);
}
