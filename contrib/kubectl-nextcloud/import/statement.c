/* The patterns follow what pg_dump, mysqldump and mariadb-dump write, with any of their options. */
#include "contrib/kubectl-nextcloud/import/statement.h"

#include <string.h>

#include "lib/base/text.h"

struct rule {
    const char *pattern; /* NULL fits all */
    enum verdict verdict;
};

static const struct rule for_postgresql[] = {
    {"^\\\\c(onnect)? ", VERDICT_SWITCH},
    {"^\\\\((un)?restrict|encoding) ", VERDICT_LEAVE_OUT},
    {"^\\\\", VERDICT_COMMAND},
    {"^create (unlogged )?table \"?public\"?\\.", VERDICT_LOAD},
    {"^create (unlogged )?table [^ (]+\\.", VERDICT_OTHER_SCHEMA},
    {"^(grant|revoke|drop|comment on|security label|alter default privileges) ", VERDICT_LEAVE_OUT},
    {"^(create|alter) (database|schema|role|user|extension|tablespace|publication|subscription) ",
     VERDICT_LEAVE_OUT},
    {"^alter [^']* (owner to|drop (constraint|default|identity))[ ;]", VERDICT_LEAVE_OUT},
    {"^set (session authorization|role|default_tablespace|transaction_timeout) ",
     VERDICT_LEAVE_OUT},
    /* The load is one transaction, which the dump must not end. */
    {"^(begin|commit);", VERDICT_LEAVE_OUT},
    {NULL, VERDICT_LOAD},
};

static const struct rule for_mysql[] = {
    {"^use ", VERDICT_SWITCH},
    {"^(system|source|connect|tee|pager) ", VERDICT_COMMAND},
    {"^(grant|revoke|(create|alter|drop) (database|schema|user|role)) ", VERDICT_LEAVE_OUT},
    {"^set (@@global\\.|global |@@session\\.sql_log_bin)", VERDICT_LEAVE_OUT},
    {"^change (master|replication source) ", VERDICT_LEAVE_OUT},
    {NULL, VERDICT_LOAD},
};

enum verdict statement_judge(const char *words, bool is_mysql)
{
    if (text_starts_with(words, "INSERT INTO "))
        return VERDICT_LOAD; /* there may be millions */

    SCOPED_ARENA(arena);
    const struct rule *rule = is_mysql ? for_mysql : for_postgresql;
    const char *lower = text_lower(arena, words);
    if (text_starts_with(lower, "/*!")) /* MySQL runs what such a comment holds */
        lower += strspn(lower, "/*!0123456789 ");
    while (rule->pattern && !text_matches(lower, rule->pattern))
        rule++;
    return rule->verdict;
}

const char *statement_table(struct arena *arena, const char *words)
{
    static const char *const starts[] = {
        "INSERT INTO ", "INSERT IGNORE INTO ",         "REPLACE INTO ",
        "COPY ",        "CREATE TABLE IF NOT EXISTS ", "CREATE TABLE "};

    array_each (start, starts) {
        if (!text_starts_with(words, *start))
            continue;
        const char *name = words + strlen(*start);
        name = text_copy(arena, name, strcspn(name, " ("));
        name = strchr(name, '.') ? strchr(name, '.') + 1 : name;
        name += strspn(name, "`\"");
        return text_copy(arena, name, strcspn(name, "`\""));
    }
    return NULL;
}
