/* Finding the objects in a manifest. Charts repeat keys, which yaml_read() would refuse. */
#include "lib/model/manifest.h"

#include <stdint.h>
#include <string.h>
#include <yaml.h>

#include "lib/base/buffer.h"
#include "lib/base/text.h"

#define WARNED "unknown field "
#define REFUSED ": field not declared in schema"

enum { MOST_FIELDS_NAMED = 5 };

static const char *scalar_of(const yaml_node_t *node)
{
    bool has_text = node && node->type == YAML_SCALAR_NODE && node->data.scalar.length > 0;
    return has_text ? (const char *)node->data.scalar.value : NULL;
}

/* The last one counts, as it does for Helm. */
static const yaml_node_t *member_of(yaml_document_t *document, const yaml_node_t *node,
                                    const char *key)
{
    const yaml_node_t *found = NULL;

    if (!node || node->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++)
        if (text_equal(scalar_of(yaml_document_get_node(document, pair->key)), key))
            found = yaml_document_get_node(document, pair->value);
    return found;
}

static json_object *identity_of(struct arena *arena, yaml_document_t *document,
                                const yaml_node_t *node)
{
    const yaml_node_t *metadata = member_of(document, node, "metadata");

    return json_build(arena, "{apiVersion: %s, kind: %s, namespace: %s, name: %s}",
                      scalar_of(member_of(document, node, "apiVersion")),
                      scalar_of(member_of(document, node, "kind")),
                      scalar_of(member_of(document, metadata, "namespace")),
                      scalar_of(member_of(document, metadata, "name")));
}

static void append_if_named(json_object *objects, json_object *object)
{
    /* Both go into a URL. */
    if (text_matches(json_text(object, "apiVersion"), "^([a-z0-9][-a-z0-9.]*/)?[a-z0-9]+$") &&
        text_matches(json_text(object, "name"), "^[^.]") && json_at(object, "kind"))
        json_append(objects, object);
}

static void append_items(json_object *objects, yaml_document_t *document, const yaml_node_t *list)
{
    const yaml_node_t *items = member_of(document, list, "items");

    if (!items || items->type != YAML_SEQUENCE_NODE)
        return;
    for (const yaml_node_item_t *item = items->data.sequence.items.start;
         item < items->data.sequence.items.top; item++) {
        SCOPED_ARENA(arena);
        append_if_named(objects,
                        identity_of(arena, document, yaml_document_get_node(document, *item)));
    }
}

static void append_document(struct arena *arena, json_object *objects, const char *text,
                            bool with_items)
{
    yaml_document_t document;
    yaml_parser_t parser;

    if (!yaml_parser_initialize(&parser))
        return;
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    if (yaml_parser_load(&parser, &document)) {
        const yaml_node_t *root = yaml_document_get_root_node(&document);
        json_object *object = identity_of(arena, &document, root);
        json_put(object, "text", json_string(arena, text));
        append_if_named(objects, object);
        if (with_items)
            append_items(objects, &document, root);
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
}

static json_object *split(struct arena *arena, const char *manifest, bool with_items)
{
    json_object *objects = json_build(arena, "[]");

    for (const char *rest = text_or(manifest, ""); *rest;) {
        SCOPED_ARENA(scratch);
        const char *rule = strstr(rest, "\n---\n");
        size_t length = rule ? (size_t)(rule - rest) + 1 : strlen(rest);
        append_document(scratch, objects, text_copy(scratch, rest, length), with_items);
        rest += length;
    }
    return objects;
}

json_object *manifest_split(struct arena *arena, const char *manifest)
{
    return split(arena, manifest, false);
}

/* It is: unknown field "a.b", and klog escapes the quotes. */
static const char *warned_field(struct arena *arena, const char *line)
{
    const char *found = strstr(line, WARNED);

    if (!found)
        return NULL;
    found += strlen(WARNED);
    size_t quote = strspn(found, "\\\"");
    return quote ? text_copy(arena, found + quote, strcspn(found + quote, "\\\"")) : NULL;
}

/* It is: .a.b: field not declared in schema */
static const char *refused_field(struct arena *arena, const char *line)
{
    const char *end = strstr(line, REFUSED), *start = end;

    if (!end)
        return NULL;
    while (start > line && start[-1] != ' ')
        start--;
    start += *start == '.';
    return text_copy(arena, start, (size_t)(end - start));
}

const char *manifest_unknown_fields(struct arena *arena, const char *words)
{
    json_object *seen = json_build(arena, "{}");
    char *rest = text_copy(arena, words, strlen(words));
    const char *list = NULL;

    for (const char *line; json_count(seen) < MOST_FIELDS_NAMED && (line = strsep(&rest, "\n"));) {
        const char *field = text_or(warned_field(arena, line), refused_field(arena, line));
        if (!field || json_member(seen, field))
            continue;
        json_put(seen, field, json_boolean(arena, true));
        list = text_format(arena, "%s%s%.120s", text_or(list, ""), list ? ", " : "", field);
    }
    return list;
}

const char *manifest_outline(struct arena *arena, const char *one, const char *other)
{
    SCOPED_ARENA(scratch);
    const char *both = text_format(scratch, "%s\n---\n%s", text_or(one, ""), text_or(other, ""));
    json_object *seen = json_build(scratch, "{}");
    struct buffer *outline = buffer_new(arena, SIZE_MAX);

    json_each (object, split(scratch, both, true)) {
        json_object *bare =
            json_build(scratch, "{apiVersion: %p, kind: %p, metadata: {namespace: %p, name: %p}}",
                       json_at(object, "apiVersion"), json_at(object, "kind"),
                       json_at(object, "namespace"), json_at(object, "name"));
        const char *document = text_format(scratch, "---\n%s\n", json_print_as_yaml(scratch, bare));
        if (!json_member(seen, document))
            buffer_append(outline, document, strlen(document));
        json_put(seen, document, bare);
    }
    return buffer_text(outline);
}
