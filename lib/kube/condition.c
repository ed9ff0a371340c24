/* Reading a condition. */
#include "lib/kube/condition.h"

#include "lib/base/text.h"

bool condition_is_true(json_object *condition)
{
    return text_equal(json_text(condition, "status"), "True");
}

enum reason condition_reason(json_object *condition)
{
    return reason_parse(json_text(condition, "reason"));
}

bool condition_has_reason(json_object *condition, enum reason reason)
{
    return text_equal(json_text(condition, "reason"), reason_name(reason));
}
