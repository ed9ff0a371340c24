/* The beginning and the ends of a restore, and what is said about it. */
#include "lib/model/backup/restore.h"

#include "lib/base/text.h"
#include "lib/model/backup/backup_request.h"
#include "lib/model/instance/pause.h"

/* Until occ has looked at the new pod, a failure that shows is the one from before the restore. */
enum { PATIENCE_SECONDS = 60 };

static const struct stage {
    const char *doing;
    long percent; /* at its start */
} stages[] = {
    [RESTORE_LOOKING] = {"the snapshot is being looked up", 0},
    [RESTORE_CHECKING] = {"the instance's spec is being checked", 3},
    [RESTORE_APPROVED] = {"it is about to stop Nextcloud", 3},
    [RESTORE_STOPPING] = {"Nextcloud's pods are stopping", 4},
    [RESTORE_SAVING] = {"the safety backup is being taken", 5},
    [RESTORE_PINNING] = {"the snapshot's version is being chosen", 25},
    [RESTORE_COPYING] = {"files and database are being copied", 25},
    [RESTORE_STUCK] = {"it has been given up", 90},
    [RESTORE_STARTING] = {"Nextcloud is starting, and gets today's spec", 90},
};

bool restore_holds_instance(const struct restore *restore)
{
    return restore->stage < RESTORE_STARTING &&
           (restore->stage >= RESTORE_STOPPING || restore->has_damaged || restore->is_first);
}

bool restore_awaits_first_data(const struct restore *restore)
{
    return restore->is_first && restore->stage < RESTORE_STARTING;
}

bool restore_replaces_volumes(const struct restore *restore)
{
    return restore->stage >= RESTORE_SAVING && restore->stage <= RESTORE_COPYING &&
           !restore->is_rollback;
}

bool restore_has_run_aground(const struct restore *restore)
{
    return restore->stage == RESTORE_STUCK ||
           (restore->is_rollback && restore->setback.attempts >= RESTORE_MOST_ATTEMPTS);
}

void restore_begin(struct record *record, json_object *request)
{
    struct restore before = record->restore;

    if (before.is_rollback && !before.on_volume)
        before.safety_snapshot = before.snapshot;
    backup_request_take(record, request);
    record->restore = (struct restore){
        .stage = RESTORE_LOOKING,
        .snapshot = json_text(request, "spec.snapshot"),
        /* What a half-done restore has left is not worth saving, if what was there before is safe.
         */
        .skips_safety_backup =
            before.safety_snapshot || json_flag(request, "spec.skipSafetyBackup", false),
        .safety_snapshot = before.safety_snapshot,
        .has_damaged = before.stage != RESTORE_NONE,
    };
}

void restore_begin_rollback(struct record *record)
{
    record->restore = (struct restore){
        .stage = RESTORE_STOPPING,
        .snapshot = record->step.snapshot,
        .version = record->done.version,
        .is_exact = true,
        .skips_safety_backup = true,
        .is_rollback = true,
        .on_volume = record->step.on_volume,
        .failure = record->step.failure,
    };
}

json_object *restore_result(struct arena *arena, const struct restore *restore)
{
    return json_build(arena, "{snapshot: %s, safetySnapshot: %s}",
                      restore->version ? restore->snapshot : NULL, restore->safety_snapshot);
}

static const char *with_way_out(struct arena *arena, const struct restore *restore,
                                const char *message)
{
    const char *way_back =
        restore->safety_snapshot
            ? text_format(arena, ", if need be of the safety backup %s", restore->safety_snapshot)
            : "";

    return text_format(
        arena,
        "%s. Its data is not whole, so it stays stopped until a new NextcloudRestore succeeds%s",
        message, way_back);
}

void restore_give_up(struct arena *arena, struct record *record, enum reason reason,
                     const char *message)
{
    struct restore *restore = &record->restore;
    bool can_roll_back = record->step.failure && pause_guards_step(&record->step, &record->done);
    bool is_stuck = restore->has_damaged && restore->stage != RESTORE_STARTING && !can_roll_back;

    if (is_stuck)
        message = with_way_out(arena, restore, message);
    backup_request_answer(record, reason, message, restore_result(arena, restore));
    if (can_roll_back) {
        restore_begin_rollback(record);
    } else if (is_stuck) {
        restore->stage = RESTORE_STUCK;
        restore->setback = (struct setback){reason_name(reason), message};
    } else if (restore->stage == RESTORE_COPYING) {
        restore->stage = RESTORE_PINNING;
        restore->version = restore->former_version;
        restore->is_withdrawn = true;
    } else {
        *restore = (struct restore){0};
    }
}

void restore_withdraw(struct arena *arena, struct record *record)
{
    if (record->restore.has_damaged)
        restore_give_up(arena, record, REASON_VOLUME_LOST,
                        "a volume claim was lost during a restore that had failed");
    else
        record->restore = (struct restore){0};
}

void restore_note_damage(struct record *record)
{
    record->restore.has_damaged = true;
    if (!record->restore.is_rollback)
        record->step =
            (struct step_backup){0}; /* a rollback would leave users' files as they are */
}

/* Without the backup's word, nothing counts as applied. */
static struct occ_done done_in_backup(const struct record *record, json_object *applied)
{
    struct occ_done done;

    if (record_parse_done(applied, &done) && done.version)
        return done;
    return (struct occ_done){.version = record->pin.current.version,
                             .keys = record->done.keys,
                             .providers = record->done.providers};
}

void restore_note_copied(struct record *record, json_object *applied, time_t now)
{
    struct restore *restore = &record->restore;
    struct occ_done done = done_in_backup(record, applied);

    /* An upgrade that its source was in the middle of is not this instance's. */
    if (restore->is_first) {
        done.version = record->pin.current.version;
        done.prepared = (struct upgrade_note){0};
        done.unconverged = NULL;
    }
    /* These are about people, and not about the data. */
    done.installed = true;
    done.in_use |= record->done.in_use || restore->is_first;
    done.requests = record->done.requests;
    done.maintained_at = record->done.maintained_at;

    /* If the backup has the mode on, that work is over, unless a rollback returns to it. */
    done.owns_maintenance_mode |= !restore->is_rollback || !record->done.prepared.maintenance;
    done.pause.is_on = done.pause.follows_restore = true;
    done.pause.renews_fingerprint |= !restore->is_rollback && !record->origin.is_test_copy;
    done.pause.scans_files |= !restore->is_exact;

    record->done = done;
    record->step = (struct step_backup){0};
    restore->stage = RESTORE_STARTING;
    restore->setback = (struct setback){0};
    restore->copied_at = now;
}

void restore_finish(struct arena *arena, struct record *record)
{
    struct restore *restore = &record->restore;

    backup_request_answer(record, REASON_SUCCEEDED,
                          text_format(arena, "it is back at the snapshot %s, with Nextcloud %s",
                                      restore->snapshot, restore->version),
                          restore_result(arena, restore));
    *restore = (struct restore){0};
}

const char *restore_describe(const struct restore *restore)
{
    return stages[restore->stage].doing;
}

long restore_percent(const struct restore *restore, long task_percent)
{
    long start = stages[restore->stage].percent;
    long end = restore->stage < RESTORE_STARTING ? stages[restore->stage + 1].percent : start;

    return start + (end - start) * task_percent / 100;
}

time_t restore_patience_ends(const struct restore *restore)
{
    return restore->stage == RESTORE_STARTING ? restore->copied_at + PATIENCE_SECONDS : 0;
}

static struct verdict first_verdict(struct arena *arena, const struct record *record,
                                    struct verdict otherwise)
{
    const struct restore *restore = &record->restore;
    const struct setback *setback = &restore->setback;
    bool is_import = record->origin.import_version;

    if (setback->reason)
        return (struct verdict){PHASE_FAILED,
                                reason_or(reason_parse(setback->reason), REASON_RESTORE_FAILED),
                                text_format(arena, "spec.restoreFrom: %s. %s", setback->message,
                                            is_import ? "Then run kubectl nextcloud import again"
                                                      : "It is tried again")};
    if (otherwise.reason == REASON_WAITING_FOR_SERVERS || obstacle_is_reason(otherwise.reason))
        return otherwise;
    return (struct verdict){
        PHASE_RESTORING, REASON_RESTORING,
        is_import
            ? "it takes its data from kubectl nextcloud import; if that has ended, run it again"
            : text_format(arena, "from the snapshot %s: %s", restore->snapshot,
                          restore_describe(restore))};
}

struct verdict restore_verdict(struct arena *arena, const struct record *record,
                               struct verdict otherwise, time_t now)
{
    const struct restore *restore = &record->restore;
    const char *doing = restore->is_withdrawn ? "it has failed, and the data stays as it was"
                                              : restore_describe(restore);
    const char *trouble = restore->setback.message && !restore->is_withdrawn
                              ? text_format(arena, "; %s", restore->setback.message)
                              : "";

    if (restore_awaits_first_data(restore))
        return first_verdict(arena, record, otherwise);
    if (restore->is_first && otherwise.phase != PHASE_FAILED)
        return (struct verdict){PHASE_RESTORING, REASON_RESTORING,
                                text_format(arena, "its data is in; %s", doing)};
    if (restore->stage == RESTORE_STUCK)
        return (struct verdict){PHASE_FAILED, REASON_RESTORE_FAILED, restore->setback.message};
    if (restore_has_run_aground(restore))
        return (struct verdict){PHASE_FAILED, REASON_RESTORE_FAILED,
                                text_format(arena, "%s; its rollback is tried again, since %s",
                                            restore->failure, restore->setback.message)};
    if (restore->stage == RESTORE_STARTING
            ? otherwise.phase == PHASE_FAILED && now >= restore_patience_ends(restore)
            : !restore_holds_instance(restore))
        return otherwise;
    if (restore->is_rollback)
        return (struct verdict){PHASE_RESTORING, REASON_UPGRADE_FAILED,
                                text_format(arena, "%s; it goes back to %s%s", restore->failure,
                                            restore->version, trouble)};
    return (struct verdict){
        PHASE_RESTORING, REASON_RESTORING,
        text_format(arena, "to the snapshot %s: %s%s", restore->snapshot, doing, trouble)};
}
