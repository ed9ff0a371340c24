/* What the last words of a task's container mean to a person. */
#pragma once

#include "lib/model/instance/backup_state.h"

struct backup_failure {
    enum reason reason;
    const char *message; /* one line, with the cause and the cure */
};

/* Of a failure that has no reason of its own. */
enum reason backup_failure_plain_reason(const struct backup_task *task);

/* `words` are "CAUSE DETAIL", as conf/backup/common.sh writes them, or else the end of a log. */
struct backup_failure backup_failure_explain(struct arena *arena, const struct backup_task *task,
                                             const char *container, const char *words);
