/* Weighing YAML event by event, so that an alias is counted and never expanded. */
#include "lib/base/yaml_vet.h"

#include <string.h>
#include <yaml.h>

#include "lib/base/json.h"
#include "lib/base/text.h"

enum {
    MAX_DEPTH = 100,
    MAX_WEIGHT = 16 << 20,
    NODE_WEIGHT = 16, /* beside the bytes of a scalar */
};

struct scales {
    struct arena *arena;
    json_object *anchors; /* the weight of each */
    long weight;          /* of all so far */
    int depth;
    struct open_node {
        const char *anchor;
        long weight_before;
    } open[MAX_DEPTH];
};

/* Each of these returns what is wrong, or NULL. */

static const char *enter(struct scales *scales, const yaml_char_t *anchor, size_t length)
{
    if (scales->depth == MAX_DEPTH)
        return "the document is nested too deeply";
    scales->open[scales->depth++] = (struct open_node){
        anchor ? text_format(scales->arena, "%s", (const char *)anchor) : NULL, scales->weight};
    scales->weight += NODE_WEIGHT + (long)length;
    return NULL;
}

static const char *leave(struct scales *scales)
{
    const struct open_node *node = &scales->open[--scales->depth];

    if (node->anchor)
        json_put(scales->anchors, node->anchor,
                 json_build(scales->arena, "%ld", scales->weight - node->weight_before));
    return NULL;
}

static const char *repeat(struct scales *scales, const yaml_char_t *anchor)
{
    json_object *weight = json_member(scales->anchors, (const char *)anchor);

    scales->weight += json_integer(weight, "", 0);
    return weight ? NULL : "this alias has no complete anchor before it";
}

static const char *weigh(struct scales *scales, const yaml_event_t *event)
{
    const char *trouble;

    switch (event->type) {
    case YAML_MAPPING_START_EVENT:
        return enter(scales, event->data.mapping_start.anchor, 0);
    case YAML_SEQUENCE_START_EVENT:
        return scales->depth == 0 ? "expected lines of the form \"key: value\""
                                  : enter(scales, event->data.sequence_start.anchor, 0);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        return leave(scales);
    case YAML_SCALAR_EVENT:
        trouble = enter(scales, event->data.scalar.anchor, event->data.scalar.length);
        return trouble ? trouble : leave(scales);
    case YAML_ALIAS_EVENT:
        return repeat(scales, event->data.alias.anchor);
    default:
        return NULL;
    }
}

/* For a byte that is no text, libyaml gives an offset and no line. */
static size_t line_of_problem(const yaml_parser_t *parser, const char *text)
{
    size_t line = parser->problem_mark.line;

    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += text[i] == '\n';
    return line;
}

bool yaml_vet(const char *name, const char *text, struct error *error)
{
    SCOPED_ARENA(arena);
    struct scales scales = {arena, json_build(arena, "{}")};
    const char *trouble = NULL;
    size_t line = 0;
    yaml_parser_t parser;
    yaml_event_t event;

    if (!yaml_parser_initialize(&parser))
        return fail(error, "%s: out of memory", name);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    for (bool ended = false; !ended && !trouble;) {
        if (!yaml_parser_parse(&parser, &event)) {
            trouble = text_or(parser.problem, "cannot be read");
            line = line_of_problem(&parser, text);
            break;
        }
        trouble = weigh(&scales, &event);
        if (scales.weight > MAX_WEIGHT)
            trouble = "the document is too large once its aliases are expanded";
        line = event.start_mark.line;
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return !trouble || fail(error, "%s:%zu: %s; correct the YAML there", name, line + 1, trouble);
}
