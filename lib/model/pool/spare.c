/* Judging one spare. */
#include "lib/model/pool/spare.h"

#include <math.h>

#include "lib/base/backoff.h"
#include "lib/base/duration.h"
#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"
#include "lib/model/api/phase.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/record.h"
#include "lib/model/pool/namespace.h"

#define YOUNG_SECONDS 900.0
#define RECOVERY_SECONDS 30.0
#define FIRST_REPLACEMENT_DELAY 10.0
#define LONGEST_REPLACEMENT_DELAY 3600.0

static enum reason reason_of(json_object *instance)
{
    return condition_reason(object_condition(instance, "Ready"));
}

static bool cannot_follow_pool(const struct spare *spare, json_object *pool)
{
    SCOPED_ARENA(arena);
    enum reason reason = reason_of(spare->instance);
    const char *home = namespace_from_pattern(
        arena, json_text(pool, "spec.instanceNamespacePattern"), object_name(spare->instance));

    /* The first would compete with tenants for the next Secret. */
    if (reason == REASON_STOCK_EMPTY || reason == REASON_LOGIN_SHARED)
        return true;
    if (!text_equal(home, object_namespace(spare->instance)) || reason == REASON_DATA_WOULD_MOVE ||
        reason == REASON_VOLUME_RESIZE_REFUSED || reason == REASON_DOWNGRADE_REFUSED)
        return true;
    return spare->has_old_template &&
           (!spare->fits || json_flag(pool, "spec.lifecycle.recreateOnProfileChange", false));
}

/* Each limit_ function gives the age at which the spare is replaced for one cause. */
static double limit_for_failed_install(json_object *instance, json_object *pool)
{
    long replacements = json_integer(pool, "status.replacements", 0);

    if (reason_of(instance) != REASON_INSTALL_INTERRUPTED)
        return INFINITY;
    return replacements == 0 ? -INFINITY
                             : backoff_delay((unsigned)replacements, FIRST_REPLACEMENT_DELAY,
                                             LONGEST_REPLACEMENT_DELAY);
}

static double age_when_it_failed(json_object *instance)
{
    json_object *ready = object_condition(instance, "Ready");
    time_t since;

    return timestamp_parse(json_text(ready, "lastTransitionTime"), &since)
               ? difftime(since, object_created(instance))
               : INFINITY;
}

/* It gets a moment to recover, and longer if others have been replaced before it to no avail. */
static double limit_for_going_bad(json_object *instance, json_object *pool)
{
    long replacements = json_integer(pool, "status.replacements", 0);

    if (!spare_has_gone_bad(instance))
        return INFINITY;
    return age_when_it_failed(instance) +
           backoff_delay((unsigned)replacements + 1, RECOVERY_SECONDS, LONGEST_REPLACEMENT_DELAY);
}

/* If even a successor's pods are outdated, the next one's may be too, and so on without end. */
static double limit_for_pods(json_object *instance)
{
    if (!spare_has_outdated_pods(instance))
        return INFINITY;
    return object_annotation(instance, ANNOTATION_SUCCESSOR) ? LONGEST_REPLACEMENT_DELAY
                                                             : -INFINITY;
}

/* Only a ready one ages, or an age below the time to start would never let one get ready. */
static double limit_for_age(json_object *instance, json_object *pool)
{
    double age;

    return instance_is_ready(instance) &&
                   duration_parse(json_text(pool, "spec.lifecycle.maxUnassignedAge"), &age) &&
                   age > 0
               ? age
               : INFINITY;
}

double spare_time_left(const struct spare *spare, json_object *pool, time_t now)
{
    json_object *instance = spare->instance;
    double limit =
        fmin(fmin(limit_for_failed_install(instance, pool), limit_for_going_bad(instance, pool)),
             fmin(limit_for_pods(instance), limit_for_age(instance, pool)));

    return cannot_follow_pool(spare, pool) ? 0 : limit - difftime(now, object_created(instance));
}

bool spare_has_gone_bad(json_object *instance)
{
    return phase_of(instance) == PHASE_FAILED && (json_at(instance, "status.health.reason") ||
                                                  (reason_of(instance) == REASON_POD_FAILING &&
                                                   json_at(instance, "status.achieved.pod")));
}

bool spare_was_a_failed_try(json_object *instance)
{
    return reason_of(instance) == REASON_INSTALL_INTERRUPTED ||
           (spare_has_gone_bad(instance) && age_when_it_failed(instance) < YOUNG_SECONDS);
}

bool spare_has_outdated_pods(json_object *instance)
{
    return condition_is_true(object_condition(instance, "PodsOutdated")) &&
           phase_of(instance) != PHASE_SUSPENDED;
}

bool spare_may_hold_data(json_object *instance, json_object *config_map)
{
    SCOPED_ARENA(arena);
    struct record record;
    struct error is_damaged;

    return instance_has_foreign_data(instance) || reason_of(instance) == REASON_RECORD_LOST ||
           !record_parse(arena, config_map, &record, &is_damaged) || record.done.in_use;
}
