/*
 * The health job's decision. Each instance has a moment of its own in every period, and the first
 * check after each maintenance tick also counts usage and lists the apps. An instance that is in
 * trouble is checked more often, and whenever the job is woken.
 */
#include "lib/model/instance/health_check/check_plan.h"

#include <sys/param.h>

#include "lib/base/text.h"
#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/occ_steps/occ_wanted.h"
#include "lib/model/instance/schedule.h"
#include "lib/model/instance/upgrade_state.h"

enum { USUAL_START_SECONDS = 30, SHORTEST_PERIOD = 8 };

static time_t time_at(json_object *object, const char *path, time_t fallback)
{
    time_t found;

    return timestamp_parse(json_text(object, path), &found) ? found : fallback;
}

static bool is_ready(json_object *object)
{
    return condition_is_true(object_condition(object, "Ready"));
}

static bool is_live(json_object *pod, const char *const *components)
{
    return text_is_among(object_label(pod, LABEL_COMPONENT), components) &&
           !object_is_terminating(pod) &&
           !text_is_among(json_text(pod, "status.phase"), TEXTS("Failed", "Succeeded"));
}

static json_object *state_of(json_object *pod)
{
    return json_at(json_find(json_at(pod, "status.containerStatuses"), "name", "nextcloud"),
                   "state");
}

static int fitness(json_object *pod)
{
    return is_ready(pod) + (json_at(state_of(pod), "running") != NULL);
}

/* Also one whose container is between two runs, as after a failed liveness probe. */
static json_object *choose_pod(json_object *pods)
{
    json_object *best = NULL;

    json_each (pod, pods)
        if (is_live(pod, TEXTS("app")) && state_of(pod) && !json_at(state_of(pod), "waiting") &&
            (!best || fitness(pod) > fitness(best)))
            best = pod;
    return best;
}

static bool has_served(json_object *instance, json_object *pod)
{
    if (is_ready(pod))
        return true;
    json_each (container, json_at(pod, "status.containerStatuses"))
        if (!json_flag(container, "started", false))
            return false;
    return text_equal(object_uid(pod), json_text(instance, "status.achieved.pod"));
}

static bool gets_other_data_or_code(const struct check_facts *facts)
{
    const struct record *record = facts->record;
    enum upgrade_state upgrade = upgrade_state_of(facts->instance, &record->done);

    return !record->done.installed || record->done.pause.is_on || record->restore.stage ||
           upgrade == UPGRADE_ROLLING || upgrade == UPGRADE_FINISHING;
}

static bool is_being_restarted(const struct check_facts *facts)
{
    const struct operation *operation = &facts->record->operation;

    return text_equal(json_text(facts->instance, "status.achieved.release"), RELEASE_CHANGING) ||
           (text_equal(operation->holder, HOLDER_RELEASE) &&
            operation_blocks(operation, NULL, facts->now));
}

static bool is_in_trouble(const struct check_facts *facts, json_object *pod)
{
    json_each (server, facts->pods)
        if (is_live(server, TEXTS("database", "redis")) && !is_ready(server))
            return true;
    return !is_ready(pod) || json_at(facts->instance, "status.health.reason");
}

/* Fresh trouble often ends soon. */
static long shorten(const struct check_facts *facts, long period)
{
    json_object *ready = object_condition(facts->instance, "Ready");
    time_t since = condition_is_true(ready) ? facts->now : time_at(ready, "lastTransitionTime", 0);

    while (period / 2 >= MAX(SHORTEST_PERIOD, (facts->now - since) / 8))
        period /= 2;
    return period;
}

static time_t next_tick(const struct check_facts *facts, long period)
{
    return schedule_tick_latest(object_uid(facts->instance), period, facts->now) + period;
}

static bool has_ticked(const struct check_facts *facts, long period)
{
    return schedule_tick_latest(object_uid(facts->instance), period, facts->now) >
           facts->checked_at;
}

const char *check_plan_request(struct arena *arena, json_object *instance)
{
    json_object *request = request_read(arena, instance, REQUEST_CHECK_APPS);

    return request ? json_digest(arena, request) : NULL;
}

static bool is_requested(json_object *instance)
{
    SCOPED_ARENA(arena);
    const char *request = check_plan_request(arena, instance);

    return request && !text_equal(request, json_text(instance, "status.health.request"));
}

static bool is_configured(json_object *instance)
{
    return text_equal(json_text(instance, "status.desired.configuration"),
                      json_text(instance, "status.achieved.configuration"));
}

/* A spare is not counted, so that its figures can never pass for a tenant's. */
static void plan_inventory(const struct check_facts *facts, struct check_plan *plan)
{
    SCOPED_ARENA(arena);
    json_object *instance = facts->instance;
    bool is_tick = has_ticked(facts, facts->maintenance_period);

    if (!instance_is_spare(instance)) {
        plan->is_due |= is_requested(instance);
        plan->counts_usage = plan->is_due && (is_requested(instance) || is_tick);
    }
    /* Listing may write to the database, which a backup must find at rest. */
    plan->lists_apps = plan->is_due && occ_wanted_read(arena, facts->record).apps &&
                       is_configured(instance) &&
                       !operation_blocks(&facts->record->operation, NULL, facts->now) && is_tick;
}

struct check_plan check_plan_decide(const struct check_facts *facts)
{
    json_object *pod = choose_pod(facts->pods);
    long period = MIN(facts->health_period, facts->maintenance_period);
    bool has_finding = json_at(facts->instance, "status.health.reason");

    /* A finding outlives its pod, until a check has refuted it. */
    if (!pod || gets_other_data_or_code(facts) || is_being_restarted(facts))
        return (struct check_plan){.forgets = has_finding && gets_other_data_or_code(facts),
                                   .next = pod || has_finding ? next_tick(facts, period) : 0};
    struct check_plan plan = {pod, has_served(facts->instance, pod)};
    time_t start_is_late =
        time_at(state_of(pod), "running.startedAt", facts->now) + USUAL_START_SECONDS;
    bool is_starting = !plan.has_served && facts->now < start_is_late && !has_finding;

    if (is_starting || !json_at(state_of(pod), "running")) {
        plan.next = start_is_late;
        return plan;
    }
    bool in_trouble = is_in_trouble(facts, pod);
    if (in_trouble)
        period = shorten(facts, period);
    plan.next = next_tick(facts, period);
    /* After a start of the operator, each instance waits for its own moment. */
    if (!facts->checked_at)
        return plan;
    plan.is_due = in_trouble || has_ticked(facts, period);
    if (plan.has_served)
        plan_inventory(facts, &plan);
    return plan;
}
