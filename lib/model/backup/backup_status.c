/* From the ledger and the list of snapshots to the status. */
#include "lib/model/backup/backup_status.h"

#include "lib/base/text.h"
#include "lib/base/timestamp.h"

static const char *time_or_nothing(struct arena *arena, time_t time)
{
    return time ? timestamp_format(arena, time) : NULL;
}

struct backup_status backup_status_describe(struct arena *arena,
                                            const struct backup_settings *settings,
                                            const struct backup_ledger *ledger,
                                            json_object *snapshots)
{
    const struct {
        const struct setback *setback;
        const char *doing;
    } troubles[] = {
        {&ledger->list, "its repository cannot be opened"},
        {&ledger->backup, "the last backup failed"},
        {&ledger->tidy, "pruning or verifying its repository failed"},
    };
    const char *last = json_text(snapshots_newest_whole(snapshots), "time");
    struct error error;
    time_t next = 0;

    if (!settings->enabled || !ledger->since)
        return (struct backup_status){0};
    bool has_schedule = backup_settings_next(settings, ledger->scheduled_at, &next, &error);
    json_object *field = json_build(arena,
                                    "{repository: %s, since: %s, lastSuccessAt: %s, nextAt: %s, "
                                    "lastVerifiedAt: %s, snapshots: %p}",
                                    settings->path, time_or_nothing(arena, ledger->since), last,
                                    time_or_nothing(arena, next),
                                    time_or_nothing(arena, ledger->verified_at), snapshots);

    if (!has_schedule)
        return (struct backup_status){field, "False", error.reason,
                                      text_format(arena, "%s", error.text)};
    array_each (trouble, troubles)
        if (trouble->setback->reason)
            return (struct backup_status){
                field, "False", reason_parse(trouble->setback->reason),
                text_format(arena, "%s: %s", trouble->doing, trouble->setback->message)};
    if (!last)
        return (struct backup_status){field, "Unknown", REASON_NO_BACKUP_YET,
                                      snapshots ? "its repository is ready, and holds no backup yet"
                                                : "its repository is being opened"};
    return (struct backup_status){field, "True", REASON_BACKED_UP,
                                  text_format(arena, "its newest backup is of %s", last)};
}
