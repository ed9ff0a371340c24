/* Looking up what the decisions about a spare need. */
#include "workers/pool/spares.h"

#include "lib/kube/quantity.h"
#include "lib/model/api/names.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/parts/parts.h"
#include "lib/model/instance/placement.h"
#include "lib/model/instance/record.h"
#include "lib/model/instance/spec.h"
#include "lib/model/pool/spare.h"
#include "lib/model/pool/spare_fit.h"
#include "workers/pool/namespaces.h"
#include "workers/pool/profiles.h"

static json_object *record_of(struct job *job, json_object *spare)
{
    return store_cached(job, KIND_CONFIG_MAP, part_address(job->arena, spare, PART_RECORD));
}

bool spares_may_hold_data(struct job *job, json_object *spare)
{
    return spare_may_hold_data(spare, record_of(job, spare));
}

static bool need_not_shrink(struct job *job, json_object *spare, const char *part, const char *size)
{
    json_object *volume =
        store_cached(job, KIND_VOLUME_CLAIM, part_address(job->arena, spare, part));

    return !volume || quantity_bytes(json_text(volume, "spec.resources.requests.storage")) <=
                          quantity_bytes(size);
}

/* A spare's spec may mean something else than at its install, since its profile can change. */
static bool data_fits(struct job *job, json_object *spare, json_object *effective)
{
    json_object *recorded = record_get(job->arena, record_of(job, spare), "placement");
    struct error does_not_fit;

    json_put(recorded, PLACE_BUCKET, NULL); /* only the Secret can tell */
    return placement_decide(job->arena, effective, NULL, recorded, &does_not_fit) &&
           need_not_shrink(job, spare, PART_VOLUME, json_spelling(effective, "persistence.size")) &&
           need_not_shrink(job, spare, PART_POSTGRESQL,
                           json_spelling(effective, "database.postgres.storage.size"));
}

bool spares_can_take(struct job *job, json_object *spare, json_object *effective)
{
    struct error does_not_fit;
    json_object *spec = json_at(spare, "spec");
    json_object *present = spec_resolve(job->arena, spec, profiles_find(job, spec), &does_not_fit);

    return present &&
           spare_fit_can_become(present, json_text(spare, "status.desired.version"), effective,
                                profiles_version_map(job)) &&
           data_fits(job, spare, effective);
}

bool spares_collect(struct job *job, json_object *instance, void *spares)
{
    bool genuine = false;

    if (instance_is_spare(instance) && !namespaces_vouch_for(job, instance, &genuine))
        return false;
    if (genuine)
        json_append(spares, instance);
    return true;
}
