/* Finding the objects in a manifest. Charts repeat keys, which yaml_read() would refuse. */
#include "lib/model/manifest.h"

#include <string.h>
#include <yaml.h>

#include "lib/base/text.h"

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

static json_object *identify(struct arena *arena, const char *text)
{
    json_object *object = NULL;
    yaml_document_t document;
    yaml_parser_t parser;

    if (!yaml_parser_initialize(&parser))
        return NULL;
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    if (yaml_parser_load(&parser, &document)) {
        const yaml_node_t *root = yaml_document_get_root_node(&document);
        const yaml_node_t *metadata = member_of(&document, root, "metadata");
        object = json_build(arena, "{apiVersion: %s, kind: %s, namespace: %s, name: %s, text: %s}",
                            scalar_of(member_of(&document, root, "apiVersion")),
                            scalar_of(member_of(&document, root, "kind")),
                            scalar_of(member_of(&document, metadata, "namespace")),
                            scalar_of(member_of(&document, metadata, "name")), text);
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    return object;
}

json_object *manifest_split(struct arena *arena, const char *manifest)
{
    json_object *objects = json_build(arena, "[]");

    for (const char *rest = text_or(manifest, ""); *rest;) {
        SCOPED_ARENA(scratch);
        const char *rule = strstr(rest, "\n---\n");
        size_t length = rule ? (size_t)(rule - rest) + 1 : strlen(rest);
        json_object *object = identify(scratch, text_copy(scratch, rest, length));
        /* Both go into a URL. */
        if (text_matches(json_text(object, "apiVersion"), "^([a-z0-9][-a-z0-9.]*/)?[a-z0-9]+$") &&
            text_matches(json_text(object, "name"), "^[^.]") && json_at(object, "kind"))
            json_append(objects, object);
        rest += length;
    }
    return objects;
}
