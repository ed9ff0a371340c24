/* The ways in which a step fails. */
#include "lib/model/backup/rollback.h"

#include "lib/base/text.h"

/* Time for the kubelet to try twice more, since a registry may have had a bad moment. */
enum { GRACE_SECONDS = 40 };

static const char *message_if_false(json_object *condition)
{
    return text_equal(json_text(condition, "status"), "False") ? json_text(condition, "message")
                                                               : NULL;
}

static const char *find_cause(const struct rollback_facts *facts, time_t *again_at_r)
{
    const struct rollout *rollout = facts->rollout;
    json_object *configured = object_condition(facts->instance, "Configured");
    const char *helm_failure = message_if_false(object_condition(facts->instance, "Released"));

    if (helm_failure)
        return helm_failure;
    if (condition_has_reason(configured, REASON_UPGRADE_FAILED))
        return message_if_false(configured);
    if (!rollout->cannot_start)
        return NULL;
    bool has_crashed = rollout->broken && !rollout->lacks_image;
    time_t enough = object_created(rollout->cannot_start) + (has_crashed ? 0 : GRACE_SECONDS);
    *again_at_r = facts->now < enough ? enough : 0;
    return facts->now < enough ? NULL : rollout->trouble;
}

const char *rollback_cause(struct arena *arena, const struct rollback_facts *facts,
                           time_t *again_at_r)
{
    *again_at_r = 0;
    const char *cause = find_cause(facts, again_at_r);
    return cause ? text_format(arena, "the upgrade to %s failed (%s)", facts->version, cause)
                 : NULL;
}
