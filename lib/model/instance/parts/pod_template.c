/* Filling in a pod template. */
#include "lib/model/instance/parts/pod_template.h"

#include <string.h>

#include "lib/base/embed.h"
#include "lib/base/text.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/pods/pod_owner.h"
#include "lib/model/instance/reference.h"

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
    struct pod_owner owner = pod_owner_of_values(chart_values);
    return json_build(arena,
                      "{image: %s, pullPolicy: %s, pullSecrets: %p, user: %ld, group: %ld,"
                      " nodeSelector: %p, tolerations: %p, priorityClassName: %p}",
                      text_format(arena, "%s/%s:%s", registry, json_text(image, "repository"),
                                  json_spelling(image, "tag")),
                      text_or(json_text(image, "pullPolicy"), "IfNotPresent"), pull_secrets,
                      owner.user, owner.group, json_at(chart_values, "nodeSelector"),
                      json_at(chart_values, "tolerations"),
                      json_at(chart_values, "priorityClassName"));
}

json_object *pod_template_pull_secrets(struct arena *arena, const char *instance,
                                       json_object *effective)
{
    json_object *names = json_build(arena, "[]");

    json_each (reference, reference_list(arena, effective)) {
        const char *purpose = json_text(reference, "purpose");
        if (text_starts_with(purpose, "pull"))
            json_append(
                names, json_string(arena, part_name(arena, instance,
                                                    text_format(arena, PART_COPY("%s"), purpose))));
    }
    return names;
}
