/* Whom an operation in progress keeps waiting. */
#include "lib/model/instance/operation.h"

#include "lib/base/text.h"
#include "lib/base/timestamp.h"

bool operation_blocks(const struct operation *operation, const char *asker, time_t now)
{
    return operation->holder && now < operation->deadline && !text_equal(operation->holder, asker);
}

bool operation_is_unfinished(const struct operation *operation, const char *holder)
{
    return text_equal(operation->holder, holder);
}

const char *operation_describe_wait(struct arena *arena, const struct operation *operation)
{
    if (operation->deadline == OPERATION_NO_DEADLINE)
        return text_format(arena, "waits for %s to end", operation->name);
    return text_format(arena, "waits for %s to end, at the latest at %s", operation->name,
                       timestamp_format(arena, operation->deadline));
}
