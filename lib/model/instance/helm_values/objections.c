/* Collecting objections, and saying them all at once. */
#include "lib/model/instance/helm_values/objections.h"

#include <string.h>

#include "lib/base/buffer.h"
#include "lib/base/text.h"

enum { LONGEST_NAME = 120, ROOM_FOR_CONTEXT = 400 };

void objections_add(json_object *objections, struct objection objection)
{
    SCOPED_ARENA(arena);
    const char *digest = json_digest(arena, json_build(arena, "[%p]", objection.value));

    json_append(objections,
                json_build(arena, "{path: %s, item: %s, cure: %s, value: %s, weight: %d}",
                           objection.path, objection.item, objection.cure, digest,
                           (int)objection.weight));
}

static enum objection_weight weight_of(json_object *objection)
{
    return (enum objection_weight)json_integer(objection, "weight", OBJECTION_RESERVED);
}

const char *objections_name(struct arena *arena, json_object *objection)
{
    const char *path = json_text(objection, "path"), *item = json_text(objection, "item");

    if (item && weight_of(objection) == OBJECTION_UNKNOWN)
        path = text_format(arena, "%s%s%s", path, *path ? "." : "", item);
    else if (item)
        path = text_format(arena, "%s[%s]", path, item);
    return text_shorten(arena, path, LONGEST_NAME);
}

const char *objections_describe(struct arena *arena, json_object *objections)
{
    struct buffer *line = buffer_new(arena, ERROR_TEXT_SIZE - ROOM_FOR_CONTEXT);
    size_t left_out = 0;

    /* The weightiest come first, since there is no end to unknown ones. */
    for (int weight = OBJECTION_RESERVED; weight >= OBJECTION_UNKNOWN; weight--)
        json_each (objection, objections) {
            SCOPED_ARENA(scratch);
            if ((int)weight_of(objection) != weight)
                continue;
            const char *entry =
                text_format(scratch, "%sspec.helm.values.%s (%s)", line->length ? ", " : "",
                            objections_name(scratch, objection), json_text(objection, "cure"));
            left_out += left_out || !buffer_append(line, entry, strlen(entry));
        }
    return left_out ? text_format(arena, "%s and %zu more", buffer_text(line), left_out)
                    : buffer_text(line);
}

json_object *objections_tolerate(struct arena *arena, json_object *objections)
{
    json_object *tolerated = json_build(arena, "{}");

    json_each (objection, objections)
        if (weight_of(objection) == OBJECTION_REFUSED)
            json_put(tolerated, objections_name(arena, objection), json_at(objection, "value"));
    return tolerated;
}

json_object *objections_still_tolerated(struct arena *arena, json_object *objections,
                                        json_object *tolerated)
{
    json_object *needed = json_build(arena, "{}");

    json_each_member (entry, objections_tolerate(arena, objections))
        if (json_equal(json_member(tolerated, entry.key), entry.value))
            json_put(needed, entry.key, entry.value);
    return needed;
}

bool objections_allow(json_object *objections, json_object *tolerated, struct error *error)
{
    SCOPED_ARENA(arena);
    json_object *standing = json_build(arena, "[]");
    bool is_refused = false;

    json_each (objection, objections) {
        if (weight_of(objection) == OBJECTION_REFUSED &&
            json_equal(json_member(tolerated, objections_name(arena, objection)),
                       json_at(objection, "value")))
            continue;
        is_refused |= weight_of(objection) != OBJECTION_UNKNOWN;
        json_append(standing, objection);
    }
    return !is_refused ||
           refuse(error, REASON_INVALID_SPEC,
                  "these values cannot take effect: %s; kubectl nextcloud create --from-values "
                  "converts a values file",
                  objections_describe(arena, standing));
}
