/* From the objections to the record and the status. */
#include "workers/pool/instance/values_review.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/helm_values/exporter.h"
#include "lib/model/instance/helm_values/objections.h"
#include "lib/model/instance/helm_values/values_check.h"
#include "workers/status.h"

#define CONDITION "ValuesAccepted"

static void report(struct instance_run *run, json_object *objections)
{
    bool has_tolerated = json_count(run->record.tolerated_values) > 0;

    status_set_condition(
        run->job, run->status, CONDITION, json_count(objections) > 0 ? "False" : NULL,
        has_tolerated ? REASON_VALUES_TOLERATED : REASON_UNKNOWN_VALUES,
        text_format(run->arena, "%s: %s",
                    has_tolerated ? "it keeps these values, which a new instance could not have"
                                  : "these values have no effect",
                    objections_describe(run->arena, objections)));
}

bool values_review_check(struct instance_run *run)
{
    struct record *record = &run->record;
    json_object *objections = values_check(run->arena, run->effective);

    if (!record->tolerated_values && run->installed)
        record->tolerated_values = objections_tolerate(run->arena, objections);
    if (!objections_allow(objections, record->tolerated_values, &run->job->error))
        return false;
    record->tolerated_values =
        objections_still_tolerated(run->arena, objections, record->tolerated_values);
    report(run, objections);
    return true;
}

bool values_review_provide_token(struct instance_run *run)
{
    json_object *secret, *initial_admin;

    if (!exporter_is_wanted(run->effective))
        return true;
    if (!instance_run_read_part(run, KIND_SECRET, PART_EXPORTER, &secret))
        return false;
    if (secret)
        return true;
    if (!store_read(run->job, KIND_SECRET, object_address(run->initial_admin), LIVE_FULL,
                    &initial_admin))
        return false;
    if (!initial_admin)
        return job_lost_race(run->job);
    return store_create(run->job, KIND_SECRET,
                        exporter_secret(run->arena, run->instance, initial_admin), &secret);
}
