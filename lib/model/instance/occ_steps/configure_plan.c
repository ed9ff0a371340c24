/* The configure job's decision. */
#include "lib/model/instance/occ_steps/configure_plan.h"

#include <sys/param.h>

#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/occ_steps/app_check.h"
#include "lib/model/instance/occ_steps/oidc.h"
#include "lib/model/instance/occ_steps/step_web.h"
#include "lib/model/instance/pause.h"
#include "lib/model/instance/schedule.h"
#include "lib/model/instance/upgrade_state.h"

json_object *configure_plan_requests(struct arena *arena, json_object *instance,
                                     const struct occ_done *done)
{
    json_object *acceptance = request_read(arena, instance, REQUEST_ACCEPT_APPS);
    json_object *spent = json_member(done->requests, REQUEST_ACCEPT_APPS);
    json_object *requests =
        json_build(arena, "{%s: %p, %s: %p, %s: %p}", REQUEST_CHECK_APPS,
                   request_read(arena, instance, REQUEST_CHECK_APPS), REQUEST_MAINTENANCE,
                   request_read(arena, instance, REQUEST_MAINTENANCE), REQUEST_ACCEPT_APPS,
                   request_is_new(acceptance, spent) ? spent : acceptance);

    return json_count(requests) ? requests : NULL;
}

static bool is_requested(const struct configure_facts *facts, const char *name)
{
    SCOPED_ARENA(arena);
    return request_is_new(request_read(arena, facts->instance, name),
                          json_member(facts->done.requests, name));
}

static bool is_due(const struct configure_facts *facts, time_t when, struct configure_plan *plan)
{
    if (when > facts->now)
        plan->next = plan->next ? MIN(plan->next, when) : when;
    return when <= facts->now;
}

/* The health job lists the apps on each tick, and says if they are not what the status has. */
static bool apps_have_changed(json_object *instance)
{
    time_t checked, changed;

    if (!timestamp_parse(json_text(instance, "status.apps.lastCheckedAt"), &checked))
        return true;
    return timestamp_parse(json_text(instance, "status.health.appsChangedAt"), &changed) &&
           changed > checked;
}

/* Once in each window, at a moment of its own in the window's first interval or hour. */
static bool maintenance_is_due(const struct configure_facts *facts, struct configure_plan *plan)
{
    struct window window = schedule_window_at(facts->wanted.window_start, facts->now);
    long offset = schedule_tick_offset(object_uid(facts->instance), MIN(facts->interval, 3600));

    /* A spare has nothing to tidy, and its tenant would have to wait for the end. */
    if (!window.exists || instance_is_spare(facts->instance))
        return false;
    is_due(facts, window.next + offset, plan);
    return window.is_open && facts->done.maintained_at < window.opened &&
           is_due(facts, window.opened + offset, plan);
}

/* A new operator finds all instances behind at once, so each has a moment of its own. */
static bool catching_up_is_due(const struct configure_facts *facts, struct configure_plan *plan)
{
    const struct occ_background *done = &facts->done.background;
    time_t moment =
        facts->started + schedule_tick_offset(object_uid(facts->instance), facts->interval);

    if (facts->wanted.background && !json_contains(done->steps, facts->wanted.background))
        return is_due(facts, MAX(moment, done->retry.at), plan);
    return step_web_lags_certificate(facts->instance, &facts->done) &&
           is_due(facts, done->retry.at, plan);
}

static bool office_is_due(const struct configure_facts *facts, struct configure_plan *plan)
{
    const struct office_note *note = &facts->done.office;

    return note->is_due &&
           (is_due(facts, note->retry.at, plan) || is_requested(facts, REQUEST_CHECK_APPS));
}

static bool another_check_is_due(const struct configure_facts *facts, struct configure_plan *plan)
{
    SCOPED_ARENA(arena);
    const struct upgrade_note *note = &facts->done.prepared;

    if (!app_check_is_needed(&facts->done, note->version) ||
        pause_guards_step(&facts->step, &facts->done))
        return false;
    if (!text_equal(note->check.basis, app_check_basis(arena, facts->instance, &facts->wanted,
                                                       &facts->done, facts->finished_commands)))
        return true;
    return note->obstacle &&
           (is_due(facts, note->check.retry.at, plan) || is_requested(facts, REQUEST_ACCEPT_APPS));
}

static void plan_upgrade(const struct configure_facts *facts, enum upgrade_state state,
                         struct configure_plan *plan)
{
    const struct upgrade_note *note = &facts->done.prepared;
    const char *turn = json_text(facts->instance, "status.desired.turn");

    switch (state) {
    case UPGRADE_IDLE:
        plan->prepare_upgrade = note->version; /* the step has been called off */
        break;
    case UPGRADE_PREPARING:
        plan->prepare_upgrade = true;
        break;
    case UPGRADE_PREPARED:
        plan->prepare_upgrade =
            (turn && !text_equal(turn, note->turn)) || another_check_is_due(facts, plan);
        break;
    case UPGRADE_ROLLING:
    case UPGRADE_FINISHING:
        plan->finish_upgrade = true;
        break;
    case UPGRADE_APPS_BLOCKED:
        plan->finish_upgrade =
            is_due(facts, facts->done.retry.at, plan) || is_requested(facts, REQUEST_ACCEPT_APPS);
        break;
    }
}

bool configure_plan_apps_are_amiss(json_object *apps, json_object *oidc_configured)
{
    return json_count(json_at(apps, "missing")) > 0 || json_count(json_at(apps, "disabled")) > 0 ||
           (oidc_configured && !condition_is_true(oidc_configured));
}

static bool repair_is_due(const struct configure_facts *facts, struct configure_plan *plan)
{
    return facts->wanted.repairs_apps &&
           configure_plan_apps_are_amiss(json_at(facts->instance, "status.apps"),
                                         object_condition(facts->instance, "OidcConfigured")) &&
           is_due(facts, facts->done.retry.at, plan);
}

struct configure_plan configure_plan_decide(const struct configure_facts *facts)
{
    SCOPED_ARENA(arena);
    json_object *instance = facts->instance;
    enum upgrade_state state = upgrade_state_of(instance, &facts->done);
    struct configure_plan plan = {
        .check_pod = !facts->pod_checked,
        .leave_maintenance_mode = facts->done.owns_maintenance_mode,
        .end_pause = pause_may_end(&facts->step, &facts->restore, &facts->done),
        .retire_providers = oidc_has_leftovers(facts->wanted.oidc, &facts->done),
        .configure = !text_equal(json_text(instance, "status.desired.configuration"),
                                 json_text(instance, "status.achieved.configuration")),
        .note_requests = !json_equal(configure_plan_requests(arena, instance, &facts->done),
                                     facts->done.requests),
    };

    plan_upgrade(facts, state, &plan);
    plan.catch_up = catching_up_is_due(facts, &plan);
    plan.connect_office = !upgrade_state_is_unfinished(state) && office_is_due(facts, &plan);
    plan.repair_apps = !upgrade_state_is_unfinished(state) && repair_is_due(facts, &plan);
    plan.check_apps = facts->wanted.apps &&
                      (apps_have_changed(instance) || is_requested(facts, REQUEST_CHECK_APPS));
    plan.maintain = maintenance_is_due(facts, &plan) || is_requested(facts, REQUEST_MAINTENANCE);
    return plan;
}

bool configure_plan_has_work(const struct configure_plan *plan)
{
    return plan->check_pod || plan->leave_maintenance_mode || plan->finish_upgrade ||
           plan->prepare_upgrade || plan->end_pause || plan->retire_providers || plan->configure ||
           plan->catch_up || plan->connect_office || plan->repair_apps || plan->check_apps ||
           plan->maintain || plan->note_requests;
}
