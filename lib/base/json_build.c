/* json_build(): trees from literals, so that code which makes an object looks like that object. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/json.h"
#include "lib/base/log.h"
#include "lib/base/text.h"

struct builder {
    struct arena *arena; /* for the parts, each of which its parent comes to share */
    const char *rest;
    va_list arguments;
};

static json_object *build_value(struct builder *builder);

static bool take(struct builder *builder, const char *token)
{
    builder->rest += strspn(builder->rest, " ");
    if (!text_starts_with(builder->rest, token))
        return false;
    builder->rest += strlen(token);
    return true;
}

/* Shapes are literals, so a malformed one is a bug. */
static void expect(struct builder *builder, const char *token)
{
    if (!take(builder, token)) {
        log_error("bug: json_build expected \"%s\" before \"%s\"", token, builder->rest);
        abort();
    }
}

static const char *read_until(struct builder *builder, const char *stops)
{
    size_t length = strcspn(builder->rest, stops);
    builder->rest += length;
    return text_copy(builder->arena, builder->rest - length, length);
}

static json_object *build_object(struct builder *builder)
{
    json_object *object = json_keep(builder->arena, json_object_new_object());

    if (take(builder, "}"))
        return object;
    do {
        const char *key =
            take(builder, "%s") ? va_arg(builder->arguments, char *) : read_until(builder, ":");
        expect(builder, ":");
        json_object *part = build_value(builder);
        if (part && json_object_object_add(object, key, json_object_get(part)) != 0)
            memory_checked(NULL);
    } while (take(builder, ","));
    expect(builder, "}");
    return object;
}

static json_object *build_array(struct builder *builder)
{
    json_object *array = json_keep(builder->arena, json_object_new_array());

    if (take(builder, "]"))
        return array;
    do {
        json_object *part = build_value(builder);
        if (part && json_object_array_add(array, json_object_get(part)) != 0)
            memory_checked(NULL);
    } while (take(builder, ","));
    expect(builder, "]");
    return array;
}

static json_object *build_integer(struct builder *builder)
{
    long integer = 0;

    if (take(builder, "%d"))
        integer = va_arg(builder->arguments, int);
    else if (take(builder, "%ld"))
        integer = va_arg(builder->arguments, long);
    else if (!text_to_integer(read_until(builder, ",]}"), &integer))
        expect(builder, "a value");
    return json_keep(builder->arena, json_object_new_int64(integer));
}

static json_object *build_value(struct builder *builder)
{
    if (take(builder, "{"))
        return build_object(builder);
    if (take(builder, "["))
        return build_array(builder);
    if (take(builder, "%p"))
        return json_copy(builder->arena, va_arg(builder->arguments, json_object *));
    if (take(builder, "%s"))
        return json_string(builder->arena, va_arg(builder->arguments, char *));
    if (take(builder, "true"))
        return json_boolean(builder->arena, true);
    if (take(builder, "false"))
        return json_boolean(builder->arena, false);
    if (!take(builder, "'"))
        return build_integer(builder);
    json_object *text = json_string(builder->arena, read_until(builder, "'"));
    expect(builder, "'");
    return text;
}

json_object *json_build(struct arena *arena, const char *shape, ...)
{
    SCOPED_ARENA(parts);
    struct builder builder = {.arena = parts, .rest = shape};

    va_start(builder.arguments, shape);
    json_object *value = build_value(&builder);
    va_end(builder.arguments);
    return value ? json_keep(arena, json_object_get(value)) : NULL;
}
