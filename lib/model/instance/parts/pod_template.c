/* Filling in a pod template. */
#include "lib/model/instance/parts/pod_template.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/base/text.h"

static json_object *filled(struct arena *arena, json_object *node, json_object *values)
{
    const char *text = json_text(node, "");
    bool is_array = json_object_is_type(node, json_type_array);

    if (text_starts_with(text, "<"))
        return json_member(values, text_copy(arena, text + 1, strcspn(text + 1, ">")));
    if (!is_array && !json_object_is_type(node, json_type_object))
        return node;

    json_object *result = json_build(arena, is_array ? "[]" : "{}");
    json_each (element, node)
        json_append(result, filled(arena, element, values));
    json_each_member (member, node)
        json_put(result, member.key, filled(arena, member.value, values));
    return result;
}

json_object *pod_template_fill(struct arena *arena, const char *yaml, json_object *values)
{
    SCOPED_ARENA(scratch);
    return json_copy(arena, filled(scratch, embed_read_yaml(scratch, yaml), values));
}

json_object *pod_template_settings(struct arena *arena, json_object *chart_values)
{
    json_object *image = json_at(chart_values, "image");
    json_object *pull_secrets = json_build(arena, "[]");

    json_each (name, json_at(image, "pullSecrets"))
        json_append(pull_secrets, json_build(arena, "{name: %p}", name));
    /* As the chart joins them. */
    const char *registry = text_or(json_text(chart_values, "global.image.registry"),
                                   text_or(json_text(image, "registry"), "docker.io"));
    return json_build(
        arena, "{image: %s, pullPolicy: %s, pullSecrets: %p, nodeSelector: %p, tolerations: %p}",
        text_format(arena, "%s/%s:%s", registry, json_text(image, "repository"),
                    json_spelling(image, "tag")),
        text_or(json_text(image, "pullPolicy"), "IfNotPresent"), pull_secrets,
        json_at(chart_values, "nodeSelector"), json_at(chart_values, "tolerations"));
}
