/* Proving, from live objects, that nothing has been written where the data was to lie. */
#include "workers/pool/instance/placement_correction.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/parts/empty_check.h"
#include "lib/model/instance/placement.h"

static bool read_live(struct instance_run *run, enum kind kind, const char *part,
                      json_object **object_r)
{
    return store_read(run->job, kind, part_address(run->arena, run->instance, part), LIVE,
                      object_r) &&
           store_check_owner(run->job, kind, *object_r, object_name(run->instance));
}

static bool observe(struct instance_run *run, struct placement_facts *facts_r)
{
    json_object *record, *deployment;

    if (!read_live(run, KIND_CONFIG_MAP, PART_RECORD, &record) ||
        !read_live(run, KIND_DEPLOYMENT, NULL, &deployment) ||
        !read_live(run, KIND_VOLUME_CLAIM, PART_VOLUME, &facts_r->volume_claim))
        return false;
    if (!text_equal(json_text(record, "metadata.resourceVersion"),
                    json_text(run->record.object, "metadata.resourceVersion")))
        return job_lost_race(run->job);
    facts_r->never_had_pods = release_plan_never_had_pods(&run->record, run->installed) &&
                              json_integer(deployment, "spec.replicas", 0) == 0;
    facts_r->install_failed = condition_has_reason(object_condition(run->instance, "Configured"),
                                                   REASON_INSTALL_INTERRUPTED);
    return true;
}

/* The delete fails if the claim has got a volume since it was read. */
static bool drop_if_unbound(struct instance_run *run, json_object *volume_claim)
{
    return placement_volume_is_bound(volume_claim) ||
           store_delete(run->job, KIND_VOLUME_CLAIM, volume_claim);
}

bool placement_correction_settle(struct instance_run *run)
{
    struct arena *arena = run->arena;
    struct error *error = &run->job->error;
    json_object *credentials = run->secrets.credentials, *database_claim;
    const struct restore *restore = &run->record.restore;
    struct placement_facts facts = {.recorded = run->record.placement};

    run->record.placement =
        placement_decide(arena, run->effective, credentials, facts.recorded, error);
    if (run->record.placement || run->installed || !facts.recorded || restore->has_damaged ||
        restore->stage >= RESTORE_PINNING)
        return run->record.placement;
    if (!observe(run, &facts))
        return false;
    run->record.placement = placement_correct(arena, run->effective, credentials, &facts, error);
    if (!run->record.placement)
        return false;
    empty_check_follow_placement(&run->record, facts.recorded);
    return drop_if_unbound(run, facts.volume_claim) &&
           read_live(run, KIND_VOLUME_CLAIM, PART_POSTGRESQL, &database_claim) &&
           drop_if_unbound(run, database_claim);
}
