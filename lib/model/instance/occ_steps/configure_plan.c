/* The configure job's decision. */
#include "lib/model/instance/occ_steps/configure_plan.h"

#include <sys/param.h>

#include "lib/base/json_tree.h"
#include "lib/base/timestamp.h"
#include "lib/model/api/names.h"
#include "lib/model/api/request.h"
#include "lib/model/instance/instance.h"
#include "lib/model/instance/occ_steps/oidc.h"
#include "lib/model/instance/schedule.h"

json_object *agenda_requests(struct arena *arena, json_object *instance)
{
    json_object *requests =
        json_build(arena, "{%s: %p, %s: %p, %s: %p}", REQUEST_CHECK_APPS,
                   request_read(arena, instance, REQUEST_CHECK_APPS), REQUEST_MAINTENANCE,
                   request_read(arena, instance, REQUEST_MAINTENANCE), REQUEST_ACCEPT_APPS,
                   request_read(arena, instance, REQUEST_ACCEPT_APPS));
    return json_count(requests) ? requests : NULL;
}

static bool is_requested(const struct agenda_facts *facts, const char *name)
{
    SCOPED_ARENA(arena);
    return request_is_new(request_read(arena, facts->instance, name),
                          json_member(json_at(facts->applied, "requests"), name));
}

static bool is_due(const struct agenda_facts *facts, time_t when, struct agenda *agenda)
{
    if (when > facts->now)
        agenda->next = agenda->next ? MIN(agenda->next, when) : when;
    return when <= facts->now;
}

static bool tick_is_due(const struct agenda_facts *facts, struct agenda *agenda)
{
    time_t tick = schedule_tick_latest(object_uid(facts->instance), facts->interval, facts->now),
           checked;

    is_due(facts, tick + facts->interval, agenda);
    if (!timestamp_parse(json_text(facts->instance, "status.apps.lastCheckedAt"), &checked))
        return true;
    return tick > checked && tick >= facts->started;
}

/* Once in each window, at a moment of its own in the window's first interval or hour. */
static bool maintenance_is_due(const struct agenda_facts *facts, struct agenda *agenda)
{
    struct window window =
        schedule_window_at(json_spelling(facts->setup, "maintenance.windowStart"), facts->now);
    long offset = schedule_tick_offset(object_uid(facts->instance), MIN(facts->interval, 3600));

    /* A spare has nothing to tidy, and its tenant would have to wait for the end. */
    if (!window.exists || instance_is_spare(facts->instance))
        return false;
    is_due(facts, window.next + offset, agenda);
    return window.is_open && json_integer(facts->applied, "maintainedAt", 0) < window.opened &&
           is_due(facts, window.opened + offset, agenda);
}

static bool apps_are_amiss(json_object *instance)
{
    json_object *oidc = object_condition(instance, "OidcConfigured");

    return json_count(json_at(instance, "status.apps.missing")) > 0 ||
           json_count(json_at(instance, "status.apps.disabled")) > 0 ||
           (oidc && !condition_is_true(oidc));
}

struct agenda agenda_decide(const struct agenda_facts *facts)
{
    SCOPED_ARENA(arena);
    json_object *desired = json_at(facts->instance, "status.desired"), *applied = facts->applied;
    const char *next = json_text(desired, "next"), *turn = json_text(desired, "turn");
    time_t retry_at = json_integer(applied, "retry.at", 0);
    bool upgrading = json_at(applied, "version") &&
                     !text_equal(json_text(applied, "version"), json_text(desired, "version"));
    struct agenda agenda = {
        .check_pod = !facts->pod_checked,
        .leave_maintenance_mode = json_flag(applied, "ownsMaintenanceMode", false),
        .retire_providers = oidc_has_leftovers(json_at(facts->setup, "oidc"), applied),
        .configure = !text_equal(json_text(desired, "configuration"),
                                 json_text(facts->instance, "status.achieved.configuration")),
        .note_requests =
            !json_equal(agenda_requests(arena, facts->instance), json_at(applied, "requests")),
    };

    if (upgrading)
        agenda.finish_upgrade = !json_at(applied, "unconverged") ||
                                is_due(facts, retry_at, &agenda) ||
                                is_requested(facts, REQUEST_ACCEPT_APPS);
    else
        agenda.prepare_upgrade =
            !json_equal(json_string(arena, next), json_at(applied, "prepared.version")) ||
            (next && turn && !text_equal(turn, json_text(applied, "prepared.turn")));
    agenda.repair_apps = !upgrading && json_flag(facts->setup, "maintenance.repairApps", false) &&
                         apps_are_amiss(facts->instance) && is_due(facts, retry_at, &agenda);
    agenda.check_apps = json_at(facts->setup, "apps") &&
                        (tick_is_due(facts, &agenda) || is_requested(facts, REQUEST_CHECK_APPS));
    agenda.maintain =
        maintenance_is_due(facts, &agenda) || is_requested(facts, REQUEST_MAINTENANCE);
    return agenda;
}

bool agenda_has_work(const struct agenda *agenda)
{
    return agenda->check_pod || agenda->leave_maintenance_mode || agenda->finish_upgrade ||
           agenda->prepare_upgrade || agenda->retire_providers || agenda->configure ||
           agenda->repair_apps || agenda->check_apps || agenda->maintain || agenda->note_requests;
}
