/* The ways in which a step fails. */
#include "lib/model/backup/rollback.h"

#include "lib/base/text.h"
#include "lib/base/timestamp.h"

/* Time for the kubelet to try twice more, since a registry may have had a bad moment. */
enum { GRACE_SECONDS = 40 };

/* An occ that has only failed for this long does not work on the new version. */
enum { OCC_SECONDS = 600 };

static const char *message_if_false(json_object *condition)
{
    return text_equal(json_text(condition, "status"), "False") ? json_text(condition, "message")
                                                               : NULL;
}

static const char *once_past(const struct rollback_facts *facts, time_t enough, const char *cause,
                             time_t *again_at_r)
{
    *again_at_r = facts->now < enough ? enough : 0;
    return facts->now < enough ? NULL : cause;
}

static const char *find_cause(const struct rollback_facts *facts, time_t *again_at_r)
{
    const struct rollout *rollout = facts->rollout;
    json_object *configured = object_condition(facts->instance, "Configured");
    const char *helm_failure = message_if_false(object_condition(facts->instance, "Released"));
    const char *occ_failure = message_if_false(configured);
    bool has_crashed = rollout->obstacle.is_lasting && !rollout->lacks_image;
    time_t since;

    if (helm_failure)
        return helm_failure;
    if (occ_failure && condition_has_reason(configured, REASON_UPGRADE_FAILED))
        return occ_failure;
    if (rollout->cannot_start)
        return once_past(facts,
                         object_created(rollout->cannot_start) + (has_crashed ? 0 : GRACE_SECONDS),
                         rollout->obstacle.message, again_at_r);
    if (occ_failure && condition_has_reason(configured, REASON_OCC_FAILED) &&
        timestamp_parse(json_text(configured, "lastTransitionTime"), &since))
        return once_past(facts, since + OCC_SECONDS, occ_failure, again_at_r);
    return NULL;
}

const char *rollback_cause(struct arena *arena, const struct rollback_facts *facts,
                           time_t *again_at_r)
{
    *again_at_r = 0;
    const char *cause = find_cause(facts, again_at_r);
    return cause ? text_format(arena, "the upgrade to %s failed (%s)", facts->version, cause)
                 : NULL;
}
