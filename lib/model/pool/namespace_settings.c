/* Laying instanceNamespace on a namespace and its quota. */
#include "lib/model/pool/namespace_settings.h"

#include <math.h>
#include <string.h>

#include "lib/kube/quantity.h"
#include "lib/model/api/kind.h"
#include "lib/model/api/names.h"

bool namespace_settings_apply_to(json_object *namespace)
{
    return !object_is_terminating(namespace) && object_label(namespace, LABEL_MANAGED) &&
           (object_annotation(namespace, ANNOTATION_INSTANCE) ||
            object_annotation(namespace, ANNOTATION_MADE_FOR_POOL));
}

const char *namespace_settings_pool(json_object *namespace)
{
    return text_or(object_annotation(namespace, ANNOTATION_MADE_FOR_POOL),
                   object_label(namespace, LABEL_POOL));
}

json_object *namespace_settings_choose(json_object *pool, json_object *config)
{
    json_object *own = json_at(pool, "spec.instanceNamespace");

    return own ? own : json_at(config, "nextcloud.instanceNamespace");
}

/* Trust in a namespace rests on these. */
static bool is_reserved(const char *key)
{
    return text_matches(key, "(^|\\.)k8s\\.bnerd\\.com/");
}

static json_object *keys_laid_before(struct arena *arena, json_object *namespace)
{
    const char *text = object_annotation(namespace, ANNOTATION_SETTINGS_KEYS);
    struct error counts_as_none;

    return text ? json_parse(arena, text, strlen(text), &counts_as_none) : NULL;
}

json_object *namespace_settings_lay_on(struct arena *arena, json_object *namespace,
                                       json_object *settings)
{
    static const struct {
        const char *name;
        void (*set)(json_object *object, const char *key, const char *value);
    } sections[] = {{"labels", object_set_label}, {"annotations", object_set_annotation}};
    json_object *edited = json_copy(arena, namespace);
    json_object *before = keys_laid_before(arena, namespace), *now = json_build(arena, "{}");

    array_each (section, sections) {
        json_object *keys = json_build(arena, "{}");
        json_each_member (old, json_member(before, section->name))
            if (!is_reserved(old.key))
                section->set(edited, old.key, NULL);
        json_each_member (wanted, json_member(settings, section->name)) {
            if (is_reserved(wanted.key))
                continue;
            section->set(edited, wanted.key, json_text(wanted.value, ""));
            json_put(keys, wanted.key, json_boolean(arena, true));
        }
        json_put(now, section->name, json_count(keys) > 0 ? keys : NULL);
    }
    if (!json_equal(before, now))
        object_set_annotation(edited, ANNOTATION_SETTINGS_KEYS,
                              json_count(now) > 0 ? json_print(arena, now) : NULL);
    return edited;
}

/* The API server respells an amount, as 1500m for 1.5, and rounds it up to a thousandth. */
static bool is_same_amount(const char *stored, const char *wanted)
{
    double amount = quantity_bytes(wanted);

    return stored && fabs(quantity_bytes(stored) - amount) < fmax(0.0009999, amount * 1e-15);
}

json_object *namespace_settings_quota(struct arena *arena, json_object *namespace,
                                      json_object *settings, json_object *present)
{
    json_object *hard = json_build(arena, "{}");

    json_each_member (limit, json_member(settings, "resourceQuota")) {
        const char *wanted = json_spelling(limit.value, "");
        const char *stored = json_text(json_member(json_at(present, "spec.hard"), limit.key), "");
        json_put(hard, limit.key,
                 json_string(arena, is_same_amount(stored, wanted) ? stored : wanted));
    }
    if (json_count(hard) == 0)
        return NULL;

    struct address address = {object_name(namespace), NAMESPACE_QUOTA};
    json_object *quota =
        present ? json_copy(arena, present) : kind_new_object(arena, KIND_QUOTA, address);
    object_set_label(quota, LABEL_MANAGED, "true");
    object_set_annotation(quota, ANNOTATION_INSTANCE,
                          object_annotation(namespace, ANNOTATION_INSTANCE));
    json_set(quota, "spec.hard", hard);
    return quota;
}
