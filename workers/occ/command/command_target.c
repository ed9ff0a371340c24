/* Looking for a command's instance and pod. */
#include "workers/occ/command/command_target.h"

#include "lib/model/api/names.h"
#include "lib/model/api/phase.h"
#include "lib/model/instance/parts/part.h"
#include "lib/model/instance/suspension.h"
#include "lib/model/pool/binding.h"
#include "workers/one_shot.h"
#include "workers/operation_lock.h"

static const char *running_pod(struct job *job, json_object *instance)
{
    const char *found = NULL;

    json_each (pod, store_linked(job, KIND_POD, LINK_INSTANCE, object_key(job->arena, instance))) {
        json_object *container =
            json_find(json_at(pod, "status.containerStatuses"), "name", "nextcloud");
        if (json_at(container, "state.running") && !object_is_terminating(pod) &&
            (!found || condition_is_true(object_condition(pod, "Ready"))))
            found = object_name(pod);
    }
    return found;
}

/* Once Helm has changed the Deployment, the pods that still run are about to be stopped. */
static bool restart_is_under_way(struct job *job, json_object *instance)
{
    json_object *deployment = store_cached(job, KIND_DEPLOYMENT, object_address(instance));
    const char *achieved = json_text(instance, "status.achieved.release");

    return (achieved && deployment &&
            !text_equal(object_annotation(deployment, ANNOTATION_DIGEST), achieved)) ||
           json_integer(deployment, "status.observedGeneration", 0) <
               object_generation(deployment) ||
           json_integer(deployment, "status.updatedReplicas", 0) <
               json_integer(deployment, "status.replicas", 0);
}

static void choose_pod(struct job *job, struct command_target *target)
{
    enum phase phase = phase_of(target->instance);
    const char *binding = binding_mark(job->arena, target->instance);
    bool handing_over =
        binding && !text_equal(binding, json_text(target->instance, "status.desired.binding"));

    /* On a Failed instance too, since that is when people need occ. */
    if ((phase == PHASE_FAILED || (phase == PHASE_READY && !handing_over)) &&
        !suspension_reason(target->instance) && !restart_is_under_way(job, target->instance))
        target->pod = running_pod(job, target->instance);
    target->reason = REASON_WAITING_FOR_INSTANCE;
    target->message = text_format(job->arena, "the instance is %s, and has no pod to run it in yet",
                                  phase_name(phase));
}

/*
 * A damaged record holds a command up only if it shows an operation, since a Failed instance is
 * where people need occ. A newer operator's record may have one that this operator cannot see.
 */
static bool honour_operation(struct job *job, enum freshness freshness,
                             struct command_target *target)
{
    json_object *config_map;
    struct record record;
    struct error error;

    if (!store_read(job, KIND_CONFIG_MAP, part_address(job->arena, target->instance, PART_RECORD),
                    freshness, &config_map))
        return false;
    if (!record_parse(job->arena, config_map, &record, &error)) {
        if (error.reason == REASON_RECORD_TOO_NEW)
            *target = (struct command_target){target->instance, NULL, error.reason,
                                              text_format(job->arena, "%s", error.text)};
        record.operation = record_parse_operation(job->arena, config_map);
    }
    if (operation_lock_blocks(job, &record, NULL))
        *target = (struct command_target){
            target->instance, NULL, REASON_WAITING_FOR_OPERATION,
            text_format(job->arena, "it %s",
                        operation_describe_wait(job->arena, &record.operation))};
    return true;
}

static bool look(struct job *job, enum freshness freshness, struct command_target *target_r,
                 bool *exists_r)
{
    struct one_shot_target found;

    if (!one_shot_find_target(job, freshness, &found))
        return false;
    *exists_r = found.named;
    *target_r =
        (struct command_target){found.instance, .reason = REASON_TARGET_NOT_FOUND,
                                .message = "its target does not exist or has no instance yet"};
    if (target_r->instance)
        choose_pod(job, target_r);
    return !target_r->pod || honour_operation(job, freshness, target_r);
}

bool command_target_find(struct job *job, struct command_target *target_r)
{
    const char *earlier = json_text(job->object, "status.instanceRef.uid");
    double age = difftime(time(NULL), object_created(job->object));
    bool exists, overdue = age > (double)json_integer(job->object, "spec.timeoutSeconds", 0);

    if (!look(job, FROM_CACHE, target_r, &exists))
        return false;
    /* The cache may show an earlier target of this name, so it is only good for waiting on. */
    bool no_news =
        !target_r->pod && (exists || !overdue) && one_shot_knows(job->object, target_r->instance);
    if (!no_news && !look(job, LIVE, target_r, &exists))
        return false;
    if (earlier && !text_equal(earlier, object_uid(target_r->instance)))
        return refuse(&job->error, REASON_TARGET_GONE,
                      "the instance that it was waiting for is gone; make a new command");
    if (!exists && overdue)
        return refuse(
            &job->error, REASON_TARGET_NOT_FOUND,
            "its target did not appear in this namespace within spec.timeoutSeconds; make "
            "a new command with the right name");
    return true;
}
