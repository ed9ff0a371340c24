/* backups: from the subject's status, so it needs neither the bucket nor the passphrase. */
#include "contrib/kubectl-nextcloud/backups_verb.h"

#include "contrib/kubectl-nextcloud/last_backup.h"
#include "contrib/kubectl-nextcloud/subject.h"
#include "contrib/kubectl-nextcloud/table.h"
#include "lib/base/text.h"

static const char *flaw_of(struct arena *arena, json_object *snapshot)
{
    if (json_text(snapshot, "lacks"))
        return text_format(arena, "lacks the %s", json_text(snapshot, "lacks"));
    return json_flag(snapshot, "exact", false) ? "" : "not exact";
}

static void print_snapshots(struct session *session, json_object *snapshots)
{
    struct arena *arena = session->arena;
    struct table table = table_new(arena);
    bool ids_alone = text_equal(session_flag(session, "output"), "name");

    if (json_count(snapshots) > 0 && !ids_alone &&
        !json_flag(session->options.flags, "no-headers", false))
        table_add_headings(&table, TEXTS("ID", "TIME", "AGE", "VERSION", "SIZE", "REASON", "NOTE"));
    json_each (snapshot, snapshots) {
        const char *taken = json_text(snapshot, "time");
        const struct cell cells[] = {
            {json_text(snapshot, "id")},
            {taken},
            {screen_age(arena, taken, time(NULL))},
            {json_text(snapshot, "version")},
            {screen_size(arena, json_integer(snapshot, "bytes", 0))},
            {json_text(snapshot, "reason")},
            {flaw_of(arena, snapshot), TONE_BUSY},
        };
        table_add_cells(&table, cells, ids_alone ? 1 : COUNT_OF(cells));
    }
    table_print(&table, &session->out, "");
}

int backups_verb_run(struct session *session)
{
    struct arena *arena = session->arena;
    json_object *subject = subject_find(session);

    if (!subject)
        return EXIT_ERROR;
    json_object *snapshots = json_at(subject, "status.backups.snapshots");
    json_object *backups = last_backup_summarize(arena, subject);
    enum backup_verdict verdict = last_backup_judge(backups, time(NULL));

    if (session_print_document(session,
                               json_build(arena, "{repository: %s, backups: %p, items: %p}",
                                          json_text(subject, "status.backups.repository"), backups,
                                          snapshots ? snapshots : json_build(arena, "[]"))))
        return EXIT_DONE;
    print_snapshots(session, snapshots);
    if (verdict != VERDICT_CURRENT)
        session_note(session, text_format(arena, "Backups of %s: %s", object_key(arena, subject),
                                          last_backup_explain(arena, backups, time(NULL))));
    return EXIT_DONE;
}
