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

static bool is_one_of(const char *name, size_t length, const char *const *keys)
{
    for (; *keys; keys++)
        if (strlen(*keys) == length && memcmp(name, *keys, length) == 0)
            return true;
    return false;
}

static bool is_at(const struct editor *editor, char character)
{
    return editor->at < editor->end && *editor->at == character;
}

static bool step_over(struct editor *editor, char character)
{
    editor->at = json_skip_blanks(editor->at, editor->end);
    bool found = is_at(editor, character);
    editor->at = json_skip_blanks(editor->at + found, editor->end);
    return found;
}

/* Moves to the next map or list that is the value of one of these keys. */
static bool find_container(struct editor *editor, const char *const *keys)
{
    for (const char *quote;
         (quote = memchr(editor->at, '"', (size_t)(editor->end - editor->at)));) {
        editor->at = json_skip_string(quote, editor->end);
        const char *closing = editor->at - 1;
        if (step_over(editor, ':') && (is_at(editor, '{') || is_at(editor, '[')) &&
            is_one_of(quote + 1, (size_t)(closing - quote - 1), keys))
            return true;
    }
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

json_object *intake_parse(struct arena *arena, const char *text, size_t length, struct error *error)
{
    /* The server's managedFields repeat the shape of the others. */
    const char *const *free_form =
        TEXTS("values", "defaultValues", "system", "commands", "managedFields");
    SCOPED_ARENA(scratch);
    struct editor editor = editor_of(scratch, text, length);

    while (find_container(&editor, free_form)) {
        struct json_extent field = json_measure(editor.at, editor.end);
        if (!field.end) {
            error_set(error, NULL, "not a JSON object: it ends early");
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

static bool take_items(struct editor *editor, intake_taker *take, void *context,
                       struct error *error)
{
    for (bool more = step_over(editor, '['); more && is_at(editor, '{');
         more = step_over(editor, ',')) {
        SCOPED_ARENA(arena);
        const char *end = text_or(json_measure(editor->at, editor->end).end, editor->at);
        json_object *item = intake_parse(arena, editor->at, (size_t)(end - editor->at), error);
        if (!item)
            return false;
        take(item, context);
        editor->at = end;
    }
    return step_over(editor, ']') || fail(error, "its items are not a list of objects");
}

json_object *intake_list(struct arena *arena, const char *text, size_t length, intake_taker *take,
                         void *context, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct editor editor = editor_of(scratch, text, length);

    if (find_container(&editor, TEXTS("items"))) {
        const char *items = editor.at;
        if (!take_items(&editor, take, context, error))
            return NULL;
        replace(&editor, items, editor.at, "[]");
    }
    return parse_edited(arena, &editor, error);
}
