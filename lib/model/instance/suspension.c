/* How far a suspension has come, and what is said about it. */
#include "lib/model/instance/suspension.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/pause.h"

enum { LONGEST_REASON = 500 };

const char *suspension_reason(json_object *instance)
{
    return object_annotation(instance, ANNOTATION_SUSPENDED);
}

bool suspension_is_carried_out(json_object *instance, json_object *deployment)
{
    return text_equal(json_text(instance, "status.achieved.release"), RELEASE_SUSPENDED) &&
           json_integer(deployment, "spec.replicas", 0) == 0;
}

bool suspension_awaits_step(const struct record *record)
{
    return pause_guards_step(&record->step, &record->done) && !record->step.failure &&
           text_equal(record->step.version, record->pin.current.version) &&
           record->released.replicas > 0;
}

static const char *besides(struct arena *arena, struct verdict other)
{
    return other.phase == PHASE_FAILED ? text_format(arena, "; besides, %s", other.message) : "";
}

struct verdict suspension_verdict(struct arena *arena, json_object *instance,
                                  json_object *deployment, const char *wait,
                                  struct verdict otherwise)
{
    if (!suspension_reason(instance) || otherwise.phase == PHASE_RESTORING)
        return otherwise;
    char *reason = text_shorten(arena, suspension_reason(instance), LONGEST_REASON);
    text_make_one_line(reason);
    const char *why = *reason ? text_format(arena, ": %s", reason) : "";
    const char *trouble = besides(arena, otherwise);

    if (suspension_is_carried_out(instance, deployment) &&
        json_integer(deployment, "status.replicas", 0) == 0)
        return (struct verdict){
            PHASE_SUSPENDED, REASON_SUSPENDED_BY_ADMINISTRATOR,
            text_format(arena, "an administrator has suspended it%s; its data is kept%s", why,
                        trouble)};
    /* In this phase no command and no backup begins, so none can put it off for ever. */
    return (struct verdict){PHASE_PROVISIONING, REASON_SUSPENDING,
                            text_format(arena, "an administrator is suspending it%s; it %s%s", why,
                                        text_or(wait, "stops its pods once Helm and occ are idle"),
                                        trouble)};
}

struct verdict suspension_verdict_of_refused(struct arena *arena, json_object *claim,
                                             json_object *instance, struct verdict refusal)
{
    if (!suspension_is_shown(instance))
        return refusal;
    struct verdict verdict = health_of_claim(claim, instance);
    verdict.message = text_format(arena, "%s%s", verdict.message, besides(arena, refusal));
    return verdict;
}

bool suspension_is_shown(json_object *object)
{
    enum reason reason = condition_reason(object_condition(object, "Ready"));

    return reason == REASON_SUSPENDING || reason == REASON_SUSPENDED_BY_ADMINISTRATOR;
}
