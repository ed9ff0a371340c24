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
