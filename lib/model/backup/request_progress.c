/* From the record to a request's phase, message and percentage. */
#include "lib/model/backup/request_progress.h"

#include <sys/param.h>

#include "lib/base/text.h"
#include "lib/model/backup/restore.h"

enum { ALMOST_DONE = 99, DONE = 100, SHOWING_SECONDS = 10 };

static struct verdict waiting(struct arena *arena, const struct request_facts *facts)
{
    enum phase phase = phase_of(facts->instance);

    /* Only the record could say how one that had begun has ended. */
    if (phase_of(facts->request) == PHASE_RUNNING)
        return (struct verdict){PHASE_FAILED, REASON_INTERRUPTED,
                                "its instance no longer knows of it, and its outcome is unknown; "
                                "see kubectl nextcloud status and backups"};
    if (facts->record->step.is_admitted)
        return (struct verdict){
            PHASE_PENDING, REASON_WAITING_FOR_INSTANCE,
            text_format(arena, "the instance is %s, and in the middle of its upgrade to %s",
                        phase_name(phase), facts->record->step.version)};
    if (phase == PHASE_READY || phase == PHASE_SUSPENDED)
        return (struct verdict){PHASE_PENDING, REASON_QUEUED, "it is in line for its instance"};
    return (struct verdict){PHASE_PENDING, REASON_WAITING_FOR_INSTANCE,
                            text_format(arena, "the instance is %s", phase_name(phase))};
}

static const char *describe_work(struct arena *arena, const struct request_facts *facts)
{
    const struct restore *restore = &facts->record->restore;
    const char *doing =
        restore->stage ? restore_describe(restore) : "files and database are being saved";
    const char *trouble = text_or(facts->task_trouble, restore->setback.message);

    /* These stages wait for other jobs, whose failures show in the instance. */
    if (phase_of(facts->instance) == PHASE_FAILED &&
        (restore->stage == RESTORE_CHECKING || restore->stage == RESTORE_PINNING ||
         restore->stage == RESTORE_STARTING))
        trouble = json_text(object_condition(facts->instance, "Ready"), "message");
    return trouble ? text_format(arena, "%s; %s", doing, trouble) : doing;
}

/* Whoever sees that a request has succeeded is to find its target as the request has left it. */
static bool target_shows_success(const struct request_facts *facts)
{
    const struct backup_request *served = &facts->record->request;
    enum phase phase = phase_of(facts->target);

    if (served->is_restore)
        return phase == PHASE_READY || phase == PHASE_SUSPENDED;
    return json_find(json_at(facts->target, "status.backups.snapshots"), "id",
                     json_text(served->result, "snapshot"));
}

struct request_progress request_progress_judge(struct arena *arena,
                                               const struct request_facts *facts)
{
    const struct backup_request *served = &facts->record->request;
    const struct restore *restore = &facts->record->restore;
    long before = json_integer(facts->request, "status.percent", 0);
    enum reason answer = reason_parse(served->reason);

    if (!text_equal(served->uid, object_uid(facts->request)))
        return (struct request_progress){waiting(arena, facts), before};
    if (!answer) {
        long percent =
            restore->stage ? restore_percent(restore, facts->task_percent) : facts->task_percent;
        return (struct request_progress){
            {PHASE_RUNNING, REASON_RUNNING, describe_work(arena, facts)},
            MIN(MAX(percent, before), ALMOST_DONE),
            restore_result(arena, restore)};
    }
    if (answer != REASON_SUCCEEDED)
        return (struct request_progress){
            {PHASE_FAILED, answer, served->message}, before, served->result};
    if (!target_shows_success(facts) && facts->now < served->changed_at + SHOWING_SECONDS)
        return (struct request_progress){
            {PHASE_RUNNING, REASON_RUNNING, "it is about to end"}, ALMOST_DONE, served->result};
    return (struct request_progress){
        {PHASE_SUCCEEDED, answer, served->message}, DONE, served->result};
}
