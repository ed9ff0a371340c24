/* The values against the table of the chart's. */
#include "lib/model/instance/helm_values/values_check.h"

#include "lib/base/text.h"
#include "lib/model/instance/helm_values/chart_values.h"
#include "lib/model/instance/helm_values/objections.h"
#include "lib/model/instance/helm_values/values_clashes.h"

/* NULL if the value has the form that the chart's default has. Any scalar may stand for a text. */
static const char *form_wanted(json_object *value, json_object *usual)
{
    enum json_type type = json_object_get_type(usual);

    if (!value || !usual || json_object_is_type(value, type))
        return NULL;
    switch (type) {
    case json_type_object:
        return "make it a map";
    case json_type_array:
        return "make it a list";
    case json_type_boolean:
        return "make it true or false";
    case json_type_int:
        return "make it a number";
    default:
        return json_spelling(value, "") ? NULL : "make it a text";
    }
}

static void check_value(struct arena *arena, json_object *objections, const char *path,
                        json_object *value);

static void check_section(struct arena *arena, json_object *objections, const char *path,
                          json_object *section)
{
    json_each_member (member, section)
        if (chart_values_knows(path, member.key))
            check_value(arena, objections,
                        text_format(arena, "%s%s%s", path, *path ? "." : "", member.key),
                        member.value);
        else if (member.value)
            objections_add(
                objections,
                (struct objection){path, member.key, "the chart has no such value; remove it"});
}

static void check_value(struct arena *arena, json_object *objections, const char *path,
                        json_object *value)
{
    const struct chart_value *row = chart_values_find(path);
    bool is_section = chart_values_is_section(path);
    json_object *usual = is_section ? json_build(arena, "{}")
                         : row      ? chart_values_default(arena, row)
                                    : NULL;
    struct objection objection = {path, NULL, form_wanted(value, usual), value, OBJECTION_REFUSED};

    if (row && row->cure) {
        objection.cure = row->cure;
        objection.weight = row->treatment == VALUE_REFUSED ? OBJECTION_REFUSED : OBJECTION_RESERVED;
    }
    if (objection.cure)
        objections_add(objections, objection);
    else if (is_section)
        check_section(arena, objections, path, value);
}

json_object *values_check(struct arena *arena, json_object *effective)
{
    json_object *values = json_at(effective, "helm.values"), *objections = json_build(arena, "[]");

    if (json_count(values) == 0)
        return objections;
    check_section(arena, objections, "", values);
    values_clashes_find(effective, objections);
    return objections;
}
