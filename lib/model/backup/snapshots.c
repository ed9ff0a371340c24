/* Finding a backup, and thinning them out. */
#include "lib/model/backup/snapshots.h"

#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "lib/model/instance/backup_state.h"

#define UNSCHEDULED_LIFETIME (30.0 * 24 * 3600)

static bool has_cause(json_object *snapshot, enum backup_cause cause)
{
    return text_equal(json_text(snapshot, "reason"), backup_state_cause_names[cause]);
}

json_object *snapshots_newest_whole(json_object *list)
{
    json_each (snapshot, list)
        if (!json_at(snapshot, "lacks"))
            return snapshot;
    return NULL;
}

static json_object *find(json_object *list, const char *wanted)
{
    bool wants_latest = text_equal(wanted, SNAPSHOT_LATEST);

    json_each (snapshot, list)
        if (wants_latest ? !has_cause(snapshot, CAUSE_RESTORE)
                         : text_starts_with(wanted, text_or(json_text(snapshot, "id"), "?")))
            return snapshot;
    return NULL;
}

json_object *snapshots_resolve(json_object *list, const char *wanted, struct error *error)
{
    json_object *snapshot = find(list, wanted);

    if (!snapshot && text_equal(wanted, SNAPSHOT_LATEST))
        error_set(
            error, REASON_SNAPSHOT_NOT_FOUND,
            "the latest backup is asked for, but its repository has no backup other than safety "
            "backups; see kubectl nextcloud backups");
    else if (!snapshot)
        error_set(error, REASON_SNAPSHOT_NOT_FOUND,
                  "its repository has no snapshot %s; see kubectl nextcloud backups", wanted);
    else if (json_at(snapshot, "lacks"))
        error_set(error, REASON_RESTORE_FAILED,
                  "the snapshot %s lacks the %s; choose another, or open this one with restic",
                  wanted, json_text(snapshot, "lacks"));
    else if (!text_matches(json_text(snapshot, "version"), "^[0-9]+(\\.[0-9]+)+$"))
        error_set(error, REASON_RESTORE_FAILED,
                  "the snapshot %s does not say which version it is of; choose another", wanted);
    else
        return snapshot;
    return NULL;
}

/* One rule of `keep`: it keeps the newest backup of each period, for so many periods. */
struct rule {
    long left;
    const char *period; /* the name of the last one that it has seen */
};

static bool rule_keeps(struct rule *rule, const char *period)
{
    bool keeps = rule->left > 0 && !text_equal(period, rule->period);

    rule->left -= keeps;
    rule->period = period;
    return keeps;
}

json_object *snapshots_expired(struct arena *arena, json_object *list, struct keep keep, time_t now)
{
    enum { DAY = 24 * 3600, DAYS_SINCE_MONDAY = 3 }; /* on 1 January 1970 */
    struct rule last = {keep.last}, daily = {keep.daily}, weekly = {keep.weekly},
                monthly = {keep.monthly};
    json_object *expired = json_build(arena, "[]");
    json_object *newest = snapshots_newest_whole(list), *latest = find(list, SNAPSHOT_LATEST);

    json_each (snapshot, list) {
        time_t time;
        if (!timestamp_parse(json_text(snapshot, "time"), &time))
            continue;
        bool stays = snapshot == newest || snapshot == latest;
        if (has_cause(snapshot, CAUSE_SCHEDULE)) {
            long day = time / DAY;
            stays |= rule_keeps(&last, json_text(snapshot, "id"));
            stays |= rule_keeps(&daily, text_format(arena, "%ld", day));
            stays |= rule_keeps(&weekly, text_format(arena, "%ld", (day + DAYS_SINCE_MONDAY) / 7));
            stays |=
                rule_keeps(&monthly, text_format(arena, "%.7s", timestamp_format(arena, time)));
        } else {
            stays |= difftime(now, time) < UNSCHEDULED_LIFETIME;
        }
        if (!stays)
            json_append(expired, json_at(snapshot, "id"));
    }
    return expired;
}
