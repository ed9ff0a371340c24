/* Backups that are on and do not happen are a fault. Backups that are off are a warning. */
#include "contrib/kubectl-nextcloud/doctor_backups.h"

#include "contrib/kubectl-nextcloud/last_backup.h"
#include "lib/base/text.h"
#include "lib/model/api/names.h"

enum { MOST_NAMED = 6 };

static const struct complaint {
    enum backup_verdict verdict;
    enum result result;
    const char *words;
} complaints[] = {
    {VERDICT_FAILING, RESULT_FAILED, "failing"},
    {VERDICT_OVERDUE, RESULT_FAILED, "overdue"},
    {VERDICT_OFF, RESULT_WARNING, "off (set backups.data)"},
    {VERDICT_NONE_YET, RESULT_WARNING, "none yet"},
};

/* NULL if nobody has that verdict. */
static const char *name_tenants(struct arena *arena, json_object *tenants,
                                enum backup_verdict verdict, time_t now)
{
    json_object *named = json_build(arena, "[]");
    size_t count = 0;

    json_each (tenant, tenants) {
        json_object *backups = last_backup_summarize(arena, tenant);
        if (last_backup_judge(backups, now) != verdict || count++ >= MOST_NAMED)
            continue;
        const char *name = object_key(arena, tenant);
        if (verdict == VERDICT_FAILING)
            name = text_format(arena, "%s (%s)", name, text_or(json_text(backups, "reason"), "?"));
        json_append(named, json_string(arena, name));
    }
    const char *names = count > 0 ? json_join(arena, named, ", ") : NULL;
    return count > MOST_NAMED ? text_format(arena, "%s and %zu more", names, count - MOST_NAMED)
                              : names;
}

struct finding doctor_backups_judge(struct visit *visit, json_object *tenants, time_t now)
{
    struct arena *arena = visit->arena;
    json_object *said = json_build(arena, "[]");
    enum result result = RESULT_OK;

    array_each (complaint, complaints) {
        const char *names = name_tenants(arena, tenants, complaint->verdict, now);
        if (!names)
            continue;
        json_append(said,
                    json_string(arena, text_format(arena, "%s for %s", complaint->words, names)));
        if (result == RESULT_OK)
            result = complaint->result;
    }
    if (result != RESULT_OK)
        return finding_of(visit, result, "%s; kubectl nextcloud list shows each tenant's",
                          json_join(arena, said, "; "));
    if (json_count(tenants) == 0)
        return finding_of(visit, RESULT_OK, "there are no tenants yet");
    return finding_of(visit, RESULT_OK, "every tenant has a recent one (%zu checked)",
                      json_count(tenants));
}

struct finding doctor_backups_check(struct visit *visit)
{
    json_object *tenants = session_list(visit->session, KIND_CLAIM, NULL, NULL);

    if (!tenants)
        return finding_from_error(visit, "list all Nextclouds");
    json_object *direct = session_list(visit->session, KIND_INSTANCE, NULL, "!" LABEL_ASSIGNED);
    if (!direct && !session_was_refused(visit->session))
        return finding_from_error(visit, "list instances");
    json_each (instance, direct)
        json_append(tenants, instance);
    return doctor_backups_judge(visit, tenants, time(NULL));
}
