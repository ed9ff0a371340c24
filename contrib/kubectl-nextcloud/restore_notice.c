/* The notice, as a heading and a row for each consequence. */
#include "contrib/kubectl-nextcloud/restore_notice.h"

#include "contrib/kubectl-nextcloud/table.h"
#include "lib/base/text.h"
#include "lib/kube/object.h"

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
    /* Data that is half replaced is not backed up again. */
    if (condition_has_reason(object_condition(subject, "Ready"), REASON_RESTORE_FAILED))
        table_add(&table, {"Undo:"},
                  {"only with a backup from before the restore that has failed", TONE_BUSY});
    else if (has_safety_backup)
        table_add(&table, {"Undo:"}, {"a safety backup of the present data is taken first"});
    else
        table_add(&table, {"Undo:"}, {"impossible, since no safety backup is taken", TONE_BAD});
    table_print(&table, screen, "  ");
}
