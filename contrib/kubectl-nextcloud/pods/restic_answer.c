/* From restic's exit code and output to snapshots, a kit, or a cause. */
#include "contrib/kubectl-nextcloud/pods/restic_answer.h"

#include "lib/base/text.h"
#include "lib/model/backup/backup_report.h"
#include "lib/model/backup/recovery_kit.h"

enum { NO_REPOSITORY = 10, WRONG_PASSWORD = 12, KILLED = 137, LONGEST_DETAIL = 300 };

static long status_of(json_object *answer)
{
    return json_integer(answer, "status", -1);
}

bool restic_answer_is_late(json_object *answer)
{
    return status_of(answer) == KILLED;
}

static json_object *failure(struct arena *arena, const char *text)
{
    return json_build(arena, "{error: %s}", text);
}

static json_object *explain(struct arena *arena, json_object *answer)
{
    char *detail = text_shorten(arena, text_or(json_text(answer, "errors"), ""), LONGEST_DETAIL);

    text_make_one_line(detail);
    if (status_of(answer) == WRONG_PASSWORD)
        return failure(arena, "the passphrase does not open it; correct password in the Secret, or "
                              "add an earlier one as previousPassword");
    if (restic_answer_is_late(answer))
        return failure(arena, "restic ran out of time or memory; try again");
    return failure(arena, text_format(arena, "restic has failed (%s); run restic check on it",
                                      text_trim(arena, detail)));
}

json_object *restic_answer_snapshots(struct arena *arena, const struct bucket *bucket,
                                     json_object *answer)
{
    SCOPED_ARENA(scratch);
    json_object *snapshots = json_build(scratch, "[]");

    if (status_of(answer) == NO_REPOSITORY)
        return NULL;
    if (status_of(answer) != 0)
        return explain(arena, answer);
    json_each (snapshot, json_at(answer, "found"))
        json_append(snapshots, backup_report_snapshot(scratch, snapshot));
    return json_build(arena, "{snapshots: %p}", snapshots);
}

static json_object *open_kit(struct arena *arena, const char *passphrase, json_object *answer,
                             struct error *error)
{
    return recovery_kit_open(arena, text_trim(arena, text_or(json_text(answer, "found"), "")),
                             recovery_kit_key(arena, passphrase, json_text(answer, "path")), error);
}

json_object *restic_answer_kit(struct arena *arena, const struct bucket *bucket,
                               json_object *answer)
{
    SCOPED_ARENA(scratch);
    struct error error;

    if (status_of(answer) != 0 &&
        text_matches(json_text(answer, "errors"), "not found in snapshot"))
        return failure(arena, text_format(arena,
                                          "its backup is from an older operator, and holds no "
                                          "manifests; create it yourself, with "
                                          "spec.restoreFrom.repository: %s",
                                          json_text(answer, "path")));
    if (status_of(answer) != 0)
        return explain(arena, answer);
    /* A new passphrase changes the repository's password, and leaves older kits as they are. */
    json_object *kit = open_kit(scratch, bucket->passphrase, answer, &error);
    if (!kit && error.reason == REASON_WRONG_PASSPHRASE && bucket->previous_passphrase)
        kit = open_kit(scratch, bucket->previous_passphrase, answer, &error);
    return kit ? json_build(arena, "{kit: %p}", kit) : failure(arena, error.text);
}
