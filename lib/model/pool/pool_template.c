/* Checking a pool's template, and giving it to an instance. */
#include "lib/model/pool/pool_template.h"

#include "lib/model/api/names.h"
#include <string.h>

#define DNS_LABEL "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
#define LABEL_KEY \
    "^(" DNS_LABEL "(\\." DNS_LABEL ")*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"

/* An instance carries its template in an annotation, and all of those together have 256 KiB. */
enum { MAX_TEMPLATE_BYTES = 250 << 10, MAX_LABEL_PREFIX = 253 };

bool pool_template_check(json_object *pool, struct error *error)
{
    SCOPED_ARENA(arena);
    json_object *template = json_at(pool, "spec.template");

    json_each_member (label, json_at(template, "metadata.labels"))
        if (!text_matches(label.key, LABEL_KEY) || strcspn(label.key, "/") > MAX_LABEL_PREFIX)
            return refuse(
                error, REASON_INVALID_SPEC,
                "\"%.100s\" in spec.template.metadata.labels of the pool %s is no label's "
                "key; give one such as plan or example.com/plan",
                label.key, object_name(pool));
    return strlen(json_print(arena, template)) <= MAX_TEMPLATE_BYTES ||
           refuse(error, REASON_TOO_LARGE,
                  "spec.template is larger than %d KiB in the pool %s; shorten it, or move its "
                  "settings and helm.values to a profile",
                  MAX_TEMPLATE_BYTES >> 10, object_name(pool));
}

json_object *pool_template_of(struct arena *arena, json_object *instance)
{
    const char *text = object_annotation(instance, ANNOTATION_TEMPLATE);
    struct error counts_as_absent;

    return text ? json_parse(arena, text, strlen(text), &counts_as_absent) : NULL;
}

bool pool_template_check_copy(json_object *instance, struct error *error)
{
    SCOPED_ARENA(arena);

    return json_object_is_type(pool_template_of(arena, instance), json_type_object) ||
           refuse(error, REASON_TEMPLATE_DAMAGED,
                  "the annotation " ANNOTATION_TEMPLATE " of the instance %s is missing or "
                  "damaged; have an administrator restore it from a backup",
                  object_key(arena, instance));
}

json_object *pool_template_apply(struct arena *arena, json_object *instance, json_object *pool)
{
    json_object *edited = json_copy(arena, instance);
    json_object *old = pool_template_of(arena, instance);
    json_object *template = json_merge(arena, NULL, json_at(pool, "spec.template"));

    json_each_member (label, json_at(old, "metadata.labels"))
        object_set_label(edited, label.key, NULL);
    json_each_member (label, json_at(template, "metadata.labels"))
        object_set_label(edited, label.key, json_text(label.value, ""));
    object_set_label(edited, LABEL_ASSIGNED, ASSIGNED_NO);
    object_set_label(edited, LABEL_POOL, object_name(pool));
    if (!json_equal(old, template))
        object_set_annotation(edited, ANNOTATION_TEMPLATE, json_print(arena, template));
    object_set_annotation(edited, ANNOTATION_POOL_POLICY,
                          json_text(pool, "spec.lifecycle.reclaimPolicy"));
    object_set_finalizer(edited, FINALIZER, true);
    json_put(edited, "spec", json_merge(arena, NULL, json_at(template, "spec")));
    return edited;
}
