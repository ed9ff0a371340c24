/* What all parts have in common. */
#include "lib/model/instance/parts/part.h"

#include <string.h>

#include "lib/base/base64.h"
#include "lib/model/api/names.h"

struct address part_address(struct arena *arena, json_object *instance, const char *name)
{
    const char *own = object_name(instance);
    return (struct address){object_namespace(instance), name ? part_name(arena, own, name) : own};
}

json_object *part_new(struct arena *arena, enum kind kind, json_object *instance, const char *name)
{
    json_object *object = kind_new_object(arena, kind, part_address(arena, instance, name));

    object_set_label(object, LABEL_INSTANCE, object_name(instance));
    return object;
}

json_object *part_new_secret(struct arena *arena, json_object *instance, const char *name,
                             json_object *values)
{
    json_object *secret = part_new(arena, KIND_SECRET, instance, name);
    json_object *data = json_build(arena, "{}");

    json_each_member (value, values) {
        const char *text = json_text(value.value, "");
        json_put(data, value.key, json_string(arena, base64_encode(arena, text, strlen(text))));
    }
    json_put(secret, "data", data);
    return secret;
}

bool part_is_wanted(const struct part *part, const struct part_facts *facts)
{
    return !part->is_wanted || part->is_wanted(facts);
}

bool part_stays_with_data(const struct part *part)
{
    return part->role == ROLE_LOGIN || part->role == ROLE_VOLUME || part->role == ROLE_BOOKKEEPING;
}
