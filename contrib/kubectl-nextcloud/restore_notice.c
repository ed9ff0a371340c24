/* "latest" is resolved here, since another backup may be made while a person reads the notice. */
#include "contrib/kubectl-nextcloud/restore_notice.h"

#include "contrib/kubectl-nextcloud/table.h"
#include "lib/base/text.h"
#include "lib/kube/object.h"

static json_object *find_latest(json_object *snapshots, struct error *error)
{
    json_each (snapshot, snapshots)
        if (!text_equal(json_text(snapshot, "reason"), "restore") && json_text(snapshot, "id"))
            return snapshot;
    error_set(error, NO_REASON, "%s",
              json_count(snapshots) ? "it has only safety backups, of which you must name one"
                                    : "it has no backup");
    return NULL;
}

/* restic shows an id both whole and cut short. */
static json_object *find_by_id(json_object *snapshots, const char *given, struct error *error)
{
    json_object *found = NULL;

    json_each (snapshot, snapshots) {
        const char *id = json_text(snapshot, "id");
        if (!id || !(text_starts_with(id, given) || text_starts_with(given, id)))
            continue;
        if (found) {
            error_set(error, NO_REASON, "more than one of its backups begins with %s", given);
            return NULL;
        }
        found = snapshot;
    }
    if (!found)
        error_set(error, NO_REASON, "it has no backup %s", given);
    return found;
}

json_object *restore_notice_choose(struct arena *arena, json_object *subject, const char *given,
                                   struct error *error)
{
    json_object *snapshots = json_at(subject, "status.backups.snapshots");
    json_object *snapshot = !given || text_equal(given, "latest")
                                ? find_latest(snapshots, error)
                                : find_by_id(snapshots, given, error);
    const char *lacks = json_text(snapshot, "lacks");

    if (lacks)
        error_set(error, NO_REASON, "the backup %s lacks the %s, so only restic can open it",
                  json_text(snapshot, "id"), lacks);
    if (snapshot && !lacks)
        return snapshot;
    error_add_context(error, "cannot restore %s", object_key(arena, subject));
    return NULL;
}

static const char *version_change(struct arena *arena, const char *present, const char *restored)
{
    if (!present || !restored || text_equal(present, restored))
        return restored;
    return text_format(arena, "%s, in place of %s", restored, present);
}

void restore_notice_show(struct screen *screen, json_object *subject, json_object *snapshot,
                         bool has_safety_backup, time_t now)
{
    SCOPED_ARENA(arena);
    struct table table = table_new(arena);
    const char *taken = text_or(json_text(snapshot, "time"), "an unknown time");

    screen_line(screen, TONE_STRONG, "This replaces all files and the database of the %s %s.",
                json_text(subject, "kind"), object_key(arena, subject));
    table_add(&table, {"Backup:"},
              {text_format(arena, "%s of %s, %s", json_text(snapshot, "id"), taken,
                           screen_size(arena, json_integer(snapshot, "bytes", 0)))});
    if (!json_flag(snapshot, "exact", false))
        table_add(
            &table, {"Not exact:"},
            {"users went on working, so what they changed during it may be missing", TONE_BUSY});
    table_add(&table, {"Version:"},
              {version_change(arena, json_text(subject, "status.version"),
                              json_text(snapshot, "version"))});
    table_add(&table, {"Lost:"},
              {text_format(arena,
                           "all changes of the last %s to files, shares, accounts and "
                           "passwords",
                           screen_age(arena, taken, now)),
               TONE_BUSY});
    table_add(&table, {"Downtime:"}, {"Nextcloud is stopped until the restore ends"});
    if (has_safety_backup)
        table_add(&table, {"Undo:"}, {"a safety backup of the present data is taken first"});
    else
        table_add(&table, {"Undo:"}, {"impossible, since no safety backup is taken", TONE_BAD});
    table_print(&table, screen, "  ");
}
