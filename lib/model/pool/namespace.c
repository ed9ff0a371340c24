/* Reading a namespace's marks, and a pool's pattern for its name. */
#include "lib/model/pool/namespace.h"

#include "lib/model/api/names.h"
#include <string.h>

bool namespace_is_own(json_object *namespace, json_object *instance)
{
    SCOPED_ARENA(arena);

    return text_equal(object_name(namespace), object_namespace(instance)) &&
           text_equal(object_annotation(namespace, ANNOTATION_INSTANCE),
                      object_key(arena, instance));
}

bool namespace_vouches_for(json_object *namespace, json_object *instance)
{
    SCOPED_ARENA(arena);
    const char *pool = text_or(object_label(instance, LABEL_POOL), "");

    if (namespace_is_own(namespace, instance))
        return text_equal(text_or(object_label(namespace, LABEL_POOL), ""), pool);
    return text_equal(object_name(namespace), object_namespace(instance)) &&
           object_label(namespace, text_format(arena, LABEL_SHARED_BY "%s", pool));
}

bool namespace_proves_genuine(json_object *namespace, json_object *instance)
{
    /* A shared namespace may also hold what people made, and they can copy labels. */
    return object_annotation(instance, ANNOTATION_TEMPLATE) &&
           namespace_vouches_for(namespace, instance) && !object_is_terminating(namespace);
}

const char *namespace_from_pattern(struct arena *arena, const char *pattern, const char *name)
{
    if (!pattern || namespace_pattern_is_shared(pattern))
        return text_or(pattern, name);
    int before = (int)strcspn(pattern, "*");
    return text_format(arena, "%.*s%s%s", before, pattern, name, pattern + before + 1);
}

bool namespace_pattern_is_shared(const char *pattern)
{
    return pattern && !strchr(pattern, '*');
}
