/* What becomes of each statement of a dump that was made on another server. */
#pragma once

#include <stdbool.h>

#include "lib/base/arena.h"

enum verdict {
    VERDICT_LOAD,
    VERDICT_LEAVE_OUT,    /* it is about the old server: its roles, databases and settings */
    VERDICT_SWITCH,       /* to another database, which is left out as well */
    VERDICT_OTHER_SCHEMA, /* a table outside PostgreSQL's schema public */
    VERDICT_COMMAND,      /* for the client, which could read files and run programs */
};

/* `words` is the start of a statement without comments, and with one space for each run of blanks.
 */
enum verdict statement_judge(const char *words, bool is_mysql);

/* The table that it creates or fills, without schema and quotes; or NULL. */
const char *statement_table(struct arena *arena, const char *words);
