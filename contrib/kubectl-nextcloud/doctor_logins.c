/* An instance that waits for a Secret is a fault. What is low, shared or open is a warning. */
#include "contrib/kubectl-nextcloud/doctor_logins.h"

#include "lib/base/text.h"

static const struct complaint {
    bool of_pools;
    const char *condition;
    enum reason reason; /* NO_REASON is any with which it is True */
    enum result result;
} complaints[] = {
    {false, "Ready", REASON_STOCK_EMPTY, RESULT_FAILED},
    {true, "StockLow", NO_REASON, RESULT_WARNING},
    {false, "LoginShared", NO_REASON, RESULT_WARNING},
    {false, "NetworkOpen", NO_REASON, RESULT_WARNING},
};

/* NULL if nobody has it. The first one's message stands for all. */
static const char *describe(struct arena *arena, const struct complaint *complaint,
                            json_object *objects)
{
    json_object *first = NULL;
    size_t count = 0;

    json_each (object, objects) {
        json_object *condition = object_condition(object, complaint->condition);
        bool has_it = complaint->reason ? condition_has_reason(condition, complaint->reason)
                                        : condition_is_true(condition);
        if (has_it && count++ == 0)
            first = object;
    }
    if (!first)
        return NULL;
    return text_format(
        arena, "%s on %s%s: %s", text_or(reason_name(complaint->reason), complaint->condition),
        object_key(arena, first), count > 1 ? text_format(arena, " and %zu more", count - 1) : "",
        text_or(json_text(object_condition(first, complaint->condition), "message"), ""));
}

struct finding doctor_logins_judge(struct visit *visit, json_object *pools, json_object *instances)
{
    struct arena *arena = visit->arena;
    json_object *said = json_build(arena, "[]");
    enum result result = RESULT_OK;

    array_each (complaint, complaints) {
        const char *text = describe(arena, complaint, complaint->of_pools ? pools : instances);
        if (!text)
            continue;
        json_append(said, json_string(arena, text));
        if (result == RESULT_OK)
            result = complaint->result;
    }
    if (result != RESULT_OK)
        return finding_of(visit, result, "%s", json_join(arena, said, ". "));
    return finding_of(visit, RESULT_OK,
                      "no stock is low, and no instance is marked as sharing or open");
}

struct finding doctor_logins_check(struct visit *visit)
{
    json_object *pools = session_list(visit->session, KIND_POOL, NULL, NULL);
    json_object *instances = pools ? session_list(visit->session, KIND_INSTANCE, NULL, NULL) : NULL;

    return instances ? doctor_logins_judge(visit, pools, instances)
                     : finding_from_error(visit, "list pools and instances");
}
