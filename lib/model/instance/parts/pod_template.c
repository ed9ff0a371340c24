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
