/* Matching labels as the API server does. */
#include "lib/kube/selector.h"

#include "lib/base/text.h"

static bool expression_matches(json_object *expression, json_object *labels)
{
    const char *test = json_text(expression, "operator");
    const char *value = json_text(json_member(labels, json_text(expression, "key")), "");
    bool listed = json_find(json_at(expression, "values"), "", value);

    return (text_equal(test, "In") && listed) || (text_equal(test, "NotIn") && !listed) ||
           (text_equal(test, "Exists") && value) || (text_equal(test, "DoesNotExist") && !value);
}

bool selector_matches(json_object *selector, json_object *labels)
{
    json_object *required = json_at(selector, "matchLabels");

    json_each (expression, json_at(selector, "matchExpressions"))
        if (!expression_matches(expression, labels))
            return false;
    return !required || json_contains(labels, required);
}

static const char *print_expression(struct arena *arena, json_object *expression)
{
    const char *key = text_or(json_text(expression, "key"), "");
    const char *test = json_text(expression, "operator");

    if (!text_is_among(test, TEXTS("In", "NotIn")))
        return text_format(arena, "%s%s", text_equal(test, "Exists") ? "" : "!", key);
    return text_format(arena, "%s %s (%s)", key, text_lower(arena, test),
                       json_join(arena, json_at(expression, "values"), ","));
}

const char *selector_print(struct arena *arena, json_object *selector)
{
    json_object *terms = json_build(arena, "[]");

    json_each_member (label, json_at(selector, "matchLabels"))
        json_append(terms,
                    json_string(arena, text_format(arena, "%s=%s", label.key,
                                                   text_or(json_text(label.value, ""), ""))));
    json_each (expression, json_at(selector, "matchExpressions"))
        json_append(terms, json_string(arena, print_expression(arena, expression)));
    return json_join(arena, terms, ",");
}
