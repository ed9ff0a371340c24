/* The backup before a step, and the call for its rollback. */
#include "workers/pool/instance/step_guard.h"

#include "lib/base/text.h"
#include "lib/model/backup/rollback.h"
#include "lib/model/instance/pause.h"
#include "workers/record_store.h"

/* Whether the release has the step's version, and users are still kept out. */
static bool is_under_way(const struct record *record)
{
    return pause_guards_step(&record->step, &record->done) &&
           text_equal(record->step.version, record->pin.current.version);
}

void step_guard_review(struct instance_run *run)
{
    struct record *record = &run->record;
    bool is_ahead = run->upgrade.keeps_step && (!record->step.snapshot || record->done.pause.is_on);

    if (!record->restore.stage && !is_ahead && !is_under_way(record))
        record->step = (struct step_backup){0};
}

bool step_guard_awaits_backup(const struct instance_run *run)
{
    return run->upgrade.may_step && run->record.step.is_admitted && !run->record.step.snapshot;
}

void step_guard_follow_admission(struct instance_run *run)
{
    struct step_backup *step = &run->record.step;

    /* Without a volume, each pod starts from nothing. */
    if (!run->upgrade.may_step || !json_flag(run->effective, "persistence.enabled", true))
        return;
    if (!run->release_is_admitted && step->snapshot)
        *step = (struct step_backup){0};
    if (!run->release_is_admitted || step->snapshot)
        return;
    run->release_is_admitted = false;
    /* An earlier pause ends first, since that would end this backup's too. */
    if (run->record.done.pause.is_on)
        return;
    step->version = run->upgrade.next->current.version;
    step->is_admitted = true;
}

static bool note_failure(struct instance_run *run, struct record *record,
                         const struct rollout *rollout)
{
    struct rollback_facts facts = {run->instance, record->step.version, rollout, time(NULL)};
    time_t again_at;

    if (record->step.failure || run->release_is_new)
        return true;
    record->step.failure = rollback_cause(run->arena, &facts, &again_at);
    if (again_at)
        job_again_after(run->job, difftime(again_at, facts.now));
    return !record->step.failure || record_store_save(run->job, record);
}

bool step_guard_watch(struct instance_run *run, const struct rollout *rollout, bool done)
{
    struct record stored; /* without the edits of a run that went only half the way */
    struct record *record = done ? &run->record : &stored;
    struct error reported_already;

    if ((!done && !record_parse(run->arena, run->record.object, &stored, &reported_already)) ||
        !record->step.is_admitted || record->restore.stage)
        return true;
    if (is_under_way(record))
        return note_failure(run, record, rollout);
    if (done)
        return true;
    stored.step = (struct step_backup){0};
    return record_store_save(run->job, &stored);
}

struct verdict step_guard_verdict(const struct instance_run *run, const struct rollout *rollout,
                                  struct verdict otherwise)
{
    const struct record *record = &run->record;
    const struct step_backup *step = &record->step;
    const char *doing = NULL;

    if (is_under_way(record) && (step->failure || rollout->cannot_start))
        doing = otherwise.message;
    else if (otherwise.phase != PHASE_READY && otherwise.phase != PHASE_UPGRADING)
        return otherwise;
    else if (step->is_admitted && !step->snapshot && !step->setback.reason)
        doing = "its backup is being taken";
    else if (otherwise.phase == PHASE_READY && record->done.pause.is_on)
        doing = "users are still paused";
    if (!doing)
        return otherwise;
    return (struct verdict){PHASE_UPGRADING, REASON_UPGRADING,
                            text_format(run->arena, "to %s: %s",
                                        text_or(step->version, record->pin.current.version),
                                        doing)};
}
