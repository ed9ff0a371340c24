/* JSON and YAML. What YAML might misread is written as JSON, which it reads too. */
#include "contrib/kubectl-nextcloud/document.h"

#include <stdint.h>
#include <string.h>

#include "lib/base/buffer.h"
#include "lib/base/text.h"

const char *document_json(struct arena *arena, json_object *report)
{
    const int style =
        JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;

    return text_format(
        arena, "%s\n",
        (char *)memory_checked((char *)json_object_to_json_string_ext(report, style)));
}

static const char *scalar(struct arena *arena, json_object *value)
{
    const char *text = json_text(value, "");
    bool is_plain = text_matches(text, "^[A-Za-z]([-A-Za-z0-9_./]|:/)*$") &&
                    !text_is_among(text_lower(arena, text), TEXTS("null", "true", "false", "yes",
                                                                  "no", "on", "off", "y", "n"));

    return is_plain ? text : json_print(arena, value);
}

static void add(struct buffer *out, const char *text)
{
    (void)buffer_append(out, text, strlen(text)); /* it has no limit */
}

/* The first line of `container` has its indent already. */
static void add_block(struct buffer *out, json_object *container, int depth)
{
    SCOPED_ARENA(arena);
    const char *indent = text_format(arena, "%*s", 2 * depth, ""), *lead = "";

    json_each (element, container) {
        add(out, text_format(arena, "%s- ", lead));
        if (json_count(element) > 0)
            add_block(out, element, depth + 1);
        else
            add(out, text_format(arena, "%s\n", scalar(arena, element)));
        lead = indent;
    }
    json_each_member (member, container) {
        add(out, text_format(arena, "%s%s:", lead, scalar(arena, json_string(arena, member.key))));
        if (json_count(member.value) > 0) {
            add(out, text_format(arena, "\n%s  ", indent));
            add_block(out, member.value, depth + 1);
        } else {
            add(out, text_format(arena, " %s\n", scalar(arena, member.value)));
        }
        lead = indent;
    }
}

const char *document_yaml(struct arena *arena, json_object *report)
{
    struct buffer *out = buffer_new(arena, SIZE_MAX / 4);

    add_block(out, report, 0);
    return buffer_text(out);
}
