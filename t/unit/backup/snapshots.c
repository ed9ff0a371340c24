/* Which backup a restore means, and which ones go. */
#include "t/unit/harness.h"

#include "lib/base/timestamp.h"
#include "lib/model/backup/snapshots.h"

enum { NOW = 1798502400 }; /* a Tuesday, 2026-12-29T00:00:00Z */

TEST(resolving)
{
    static const struct example rows[] = {
        {"latest", "cccccccc"},        {"bbbbbbbb", "bbbbbbbb"},
        {"cccccccc0123", "cccccccc"},  {"aaaaaaaa", "RestoreFailed"},
        {"dddddddd", "RestoreFailed"}, {"eeeeeeee", "SnapshotNotFound"},
    };
    json_object *list = tree("[{id: aaaaaaaa, reason: restore, version: 33.0.2, lacks: files},"
                             " {id: bbbbbbbb, reason: restore, version: 33.0.2},"
                             " {id: cccccccc, reason: upgrade, version: 32.0.2},"
                             " {id: dddddddd, reason: request, version: 'x:y'}]");

    array_each (row, rows) {
        about(row->given);
        json_object *found = snapshots_resolve(list, row->given, error);
        expect_text(found ? json_text(found, "id") : outcome(false, error), row->expected);
    }
    expect(!snapshots_resolve(tree("[{id: bbbbbbbb, reason: restore}]"), "latest", error));
    expect_text(json_text(snapshots_newest_whole(list), "id"), "bbbbbbbb");
}

static json_object *aged(struct arena *arena, long hours, const char *reason)
{
    return json_build(arena, "{id: %s, time: %s, reason: %s}", text_format(arena, "%ld", hours),
                      timestamp_format(arena, NOW - hours * 3600), reason);
}

static const char *kept_of(struct arena *arena, json_object *list, struct keep keep)
{
    json_object *expired = snapshots_expired(arena, list, keep, NOW),
                *kept = json_build(arena, "[]");

    json_each (snapshot, list)
        if (!json_find(expired, "", json_text(snapshot, "id")))
            json_append(kept, json_at(snapshot, "id"));
    return json_join(arena, kept, " ");
}

TEST(scheduled_backups_are_thinned_as_restic_would)
{
    static const struct {
        struct keep keep;
        const char *hours_old;
    } rows[] = {
        {{0}, "1"},
        {{.last = 3}, "1 13 25"},
        {{.daily = 3}, "1 25 49"},
        {{.weekly = 3}, "1 25 193"},
        {{.monthly = 3}, "1 673 1393"},
        {{2, 2, 3, 2}, "1 13 25 193 673"},
    };
    json_object *list = json_build(arena, "[]");

    for (long hours = 1; hours < 100L * 24; hours += 12)
        json_append(list, aged(arena, hours, "schedule"));
    array_each (row, rows)
        expect_text(kept_of(arena, list, row->keep), row->hours_old);
}

TEST(the_others_stay_for_30_days_and_the_newest_for_good)
{
    json_object *list =
        json_build(arena, "[%p, %p, %p, %p, %p, {id: 'timeless'}]", aged(arena, 1, "request"),
                   aged(arena, 2, "schedule"), aged(arena, 719, "restore"),
                   aged(arena, 720, "upgrade"), aged(arena, 721, "schedule"));

    expect_text(kept_of(arena, list, (struct keep){.last = 1}), "1 2 719 timeless");
    list = json_build(arena, "[%p, %p, %p]", aged(arena, 900, "restore"),
                      aged(arena, 901, "request"), aged(arena, 902, "request"));
    expect_text(kept_of(arena, list, (struct keep){0}), "900 901");
}
