/* Taking values, setting fields, and keeping the lists. */
#include "contrib/kubectl-nextcloud/from_values/translation.h"

#include "lib/base/text.h"

#define VARIABLES "nextcloud.extraEnv"

json_object *translation_take(struct translation *translation, const char *path)
{
    json_object *value = json_copy(translation->arena, json_at(translation->values, path));

    json_set(translation->values, path, NULL);
    return text_equal(json_text(value, ""), "") ? NULL : value;
}

const char *translation_take_text(struct translation *translation, const char *path)
{
    json_object *value = translation_take(translation, path);

    if (json_count(value) > 0)
        translation_leave_out(translation, path, "it is no text");
    return json_spelling(value, "");
}

json_object *translation_take_variable(struct translation *translation, const char *name)
{
    json_object *others = json_build(translation->arena, "[]"), *found = NULL;

    json_each (variable, json_at(translation->values, VARIABLES))
        if (text_equal(json_text(variable, "name"), name))
            found = json_copy(translation->arena, variable);
        else
            json_append(others, variable);
    if (found)
        json_set(translation->values, VARIABLES, others);
    return found;
}

json_object *translation_take_texts(struct translation *translation, const char *path)
{
    json_object *texts = json_build(translation->arena, "{}"),
                *map = translation_take(translation, path);

    if (map && !json_object_is_type(map, json_type_object))
        translation_leave_out(translation, path, "it is no map");
    json_each_member (member, map) {
        if (json_count(member.value) > 0)
            translation_leave_out(translation,
                                  text_format(translation->arena, "%s[%s]", path, member.key),
                                  "it is no text");
        json_put(texts, member.key,
                 json_string(translation->arena, json_spelling(member.value, "")));
    }
    return json_count(texts) > 0 ? texts : NULL;
}

void translation_set(struct translation *translation, const char *field, json_object *value)
{
    if (value)
        json_set(translation->spec, field, value);
}

void translation_set_text(struct translation *translation, const char *field, const char *text)
{
    translation_set(translation, field, json_string(translation->arena, text));
}

void translation_move_text(struct translation *translation, const char *path, const char *field,
                           const char *pattern)
{
    const char *text = translation_take_text(translation, path);

    if (text_matches(text, pattern))
        translation_set_text(translation, field, text);
    else if (text)
        translation_leave_out(
            translation, path,
            text_format(translation->arena, "spec.%s cannot be \"%.80s\"", field, text));
}

void translation_leave_out(struct translation *translation, const char *what, const char *why)
{
    struct arena *arena = translation->arena;

    json_append(translation->left_out, json_string(arena, text_format(arena, "%s: %s", what, why)));
}

void translation_remark(struct translation *translation, const char *text)
{
    json_append(translation->remarks, json_string(translation->arena, text));
}

static bool is_empty(json_object *value)
{
    const char *text = json_spelling(value, "");

    json_each_member (member, value)
        if (!is_empty(member.value))
            return false;
    return text ? !*text : !json_element(value, 0);
}

void translation_leave_rest(struct translation *translation, const char *path, json_object *usual,
                            const char *why)
{
    json_each_member (member, translation_take(translation, path))
        if (!text_equal(member.key, "enabled") && !is_empty(member.value) &&
            !json_contains(json_member(usual, member.key), member.value))
            translation_leave_out(translation,
                                  text_format(translation->arena, "%s.%s", path, member.key), why);
}
