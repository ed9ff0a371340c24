/* Where an instance's data lies, and correcting that while there is none. */
#include "lib/model/api/names.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/record.h"
#include "workers/pool/instance/instance.h"

static bool read_live(struct pass *pass, enum kind kind, const char *part, json_object **object_r)
{
    return store_read(pass->job, kind, part_address(pass->arena, pass->instance, part), LIVE,
                      object_r) &&
           store_check_owner(pass->job, kind, *object_r, object_name(pass->instance));
}

static bool observe(struct pass *pass, struct placement_facts *facts_r)
{
    json_object *record, *deployment;

    if (!read_live(pass, KIND_CONFIG_MAP, PART_RECORD, &record) ||
        !read_live(pass, KIND_DEPLOYMENT, NULL, &deployment) ||
        !read_live(pass, KIND_VOLUME_CLAIM, PART_VOLUME, &facts_r->volume_claim))
        return false;
    if (!text_equal(json_text(record, "metadata.resourceVersion"),
                    json_text(pass->record, "metadata.resourceVersion")))
        return job_lost_race(pass->job);
    facts_r->never_had_pods =
        pass_never_had_pods(pass) && json_integer(deployment, "spec.replicas", 0) == 0;
    facts_r->install_failed = condition_has_reason(object_condition(pass->instance, "Configured"),
                                                   REASON_INSTALL_INTERRUPTED);
    return true;
}

/* The delete fails if the claim has got a volume since it was read. */
static bool drop_if_unbound(struct pass *pass, json_object *volume_claim)
{
    return placement_volume_is_bound(volume_claim) ||
           store_delete(pass->job, KIND_VOLUME_CLAIM, volume_claim);
}

bool placement_settle(struct pass *pass)
{
    struct arena *arena = pass->arena;
    struct error *error = &pass->job->error;
    struct placement_facts facts = {.recorded = record_get(arena, pass->record, "placement")};
    json_object *database_claim;

    pass->placement =
        placement_decide(arena, pass->effective, pass->credentials, facts.recorded, error);
    if (pass->placement || pass->installed || !pass->record)
        return pass->placement;
    if (!observe(pass, &facts))
        return false;
    pass->placement = placement_correct(arena, pass->effective, pass->credentials, &facts, error);
    return pass->placement && drop_if_unbound(pass, facts.volume_claim) &&
           read_live(pass, KIND_VOLUME_CLAIM, PART_POSTGRESQL, &database_claim) &&
           drop_if_unbound(pass, database_claim);
}
