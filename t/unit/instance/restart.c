/* When an instance may restart, and when that halts the change for the other instances. */
#include "t/unit/harness.h"

#include "lib/model/instance/restart.h"

TEST(only_an_instance_that_the_change_broke_halts_it)
{
    static const struct verdict ready = {PHASE_READY, REASON_READY},
                                crashing = {PHASE_FAILED, REASON_POD_FAILING},
                                helm_failed = {PHASE_FAILED, REASON_HELM_FAILED},
                                rejected = {PHASE_FAILED, REASON_ADMIN_REJECTED},
                                occ_failed = {PHASE_FAILED, REASON_OCC_FAILED},
                                starting = {PHASE_PROVISIONING, REASON_WAITING_FOR_PODS},
                                parked = {PHASE_PROVISIONING, REASON_WAITING_FOR_RELEASE},
                                unchecked = {PHASE_CONFIGURING, REASON_WAITING_FOR_CONFIGURATION};
    const struct {
        struct restart_facts facts;
        enum restart_outcome outcome;
    } rows[] = {
        {{ready, .pods_complete = true, .was_healthy = true, .has_begun = true}, RESTART_OVER},
        {{starting, .was_healthy = true, .has_begun = true}, RESTART_UNDER_WAY},
        {{starting, .was_healthy = true, .has_begun = true, .is_overdue = true}, RESTART_BROKE},
        {{crashing, .was_healthy = true, .has_begun = true}, RESTART_BROKE},
        {{crashing, .was_healthy = true, .has_begun = true, .awaits_registry = true},
         RESTART_UNDER_WAY},
        {{crashing, .was_healthy = true, .has_begun = true, .awaits_registry = true,
          .is_overdue = true},
         RESTART_BROKE},
        {{crashing, .was_healthy = true, .has_begun = true, .awaits_registry = true,
          .step_has_failed = true},
         RESTART_BROKE},
        {{helm_failed, .was_healthy = true, .has_begun = true}, RESTART_BROKE},
        {{occ_failed, .pods_complete = true, .was_healthy = true, .has_begun = true},
         RESTART_BROKE},
        {{rejected, .pods_complete = true, .was_healthy = true, .has_begun = true}, RESTART_OVER},
        {{helm_failed, .has_begun = true}, RESTART_OVER},
        {{starting, .was_healthy = true, .has_begun = true, .is_overdue = true,
          .is_suspended = true},
         RESTART_OVER},
        {{ready, .was_healthy = true, .is_not_recorded = true}, RESTART_UNDER_WAY},
        {{ready, .was_healthy = true, .is_not_recorded = true, .is_overdue = true}, RESTART_OVER},
        {{starting, .has_begun = true, .is_overdue = true}, RESTART_OVER},
        {{parked, .was_healthy = true}, RESTART_UNDER_WAY},
        {{parked, .was_healthy = true, .is_overdue = true}, RESTART_OVER},
        {{unchecked, .pods_complete = true, .was_healthy = true, .has_begun = true,
          .is_overdue = true},
         RESTART_OVER},
    };

    array_each (row, rows) {
        about(text_format(arena, "row %td", row - rows));
        expect_number(restart_judge(&row->facts), row->outcome);
    }
    struct restart_request fresh = {0}, own = {.is_own = true}, restarting = {.has_slot = true};
    expect(restart_was_healthy(&fresh, &ready, false) &&
           restart_was_healthy(&fresh, &unchecked, false));
    expect(!restart_was_healthy(&fresh, &helm_failed, true) &&
           !restart_was_healthy(&fresh, &starting, true));
    expect(restart_was_healthy(&restarting, &starting, true) &&
           !restart_was_healthy(&restarting, &starting, false));
    expect(!restart_was_healthy(&own, &ready, true));
}

TEST(an_upgrade_gets_as_long_as_its_startup_probe)
{
    expect_number(restart_seconds(600, false), 600);
    expect_number(restart_seconds(600, true), 3600);
}

TEST(who_may_restart_now)
{
    static const struct {
        struct restart_request request;
        enum restart_admission admission;
    } rows[] = {
        {{.is_own = true, .has_pod = true, .is_halted = true, .command_is_running = true},
         RESTART_ADMITTED},
        {{.is_own = true, .operation_in_force = true}, RESTART_WAITS_FOR_OPERATION},
        {{.has_pod = true, .has_slot = true, .operation_in_force = true},
         RESTART_WAITS_FOR_OPERATION},
        {{.is_replaced = true}, RESTART_LEFT_TO_POOL},
        {{.is_halted = true}, RESTART_HALTED},
        {{.is_suspended = true}, RESTART_WAITS_FOR_RESUME},
        {{.is_suspended = true, .changes_logins = true}, RESTART_ADMITTED},
        {{.is_halted = true, .has_pod = true, .has_slot = true}, RESTART_HALTED},
        {{.has_pod = false}, RESTART_ADMITTED},
        {{.has_pod = true}, RESTART_WAITS_FOR_SLOT},
        {{.has_pod = true, .command_is_running = true}, RESTART_WAITS_FOR_COMMAND},
        {{.has_pod = true, .has_slot = true, .command_is_running = true}, RESTART_ADMITTED},
        {{.has_pod = true, .lacks_last_look = true}, RESTART_WAITS_FOR_SLOT},
        {{.has_pod = true, .has_slot = true, .lacks_last_look = true}, RESTART_WAITS_FOR_LAST_LOOK},
    };

    array_each (row, rows) {
        about(text_format(arena, "row %td", row - rows));
        expect_number(restart_admit(&row->request), row->admission);
    }
}

TEST(the_clock_starts_with_the_release_job)
{
    static const struct example rows[] = {{"{release: old}", "no"},
                                          {"{release: changing}", "yes"},
                                          {"{release: new}", "yes"},
                                          {"{}", "yes"}};

    array_each (row, rows) {
        json_object *instance = json_build(arena, "{status: {achieved: %p}}", tree(row->given));
        about(row->given);
        expect_text(restart_has_begun(instance, "new") ? "yes" : "no", row->expected);
    }
}

TEST(a_pull_may_yet_succeed_unless_the_image_is_absent)
{
    static const struct example rows[] = {
        {"{reason: ErrImagePull, message: '429 Too Many Requests'}", "waits"},
        {"{reason: ImagePullBackOff, message: 'Back-off pulling image'}", "waits"},
        {"{reason: ErrImagePull, message: 'nextcloud:99: not found'}", "halts"},
        {"{reason: ErrImageNeverPull, message: 'is not present'}", "halts"},
    };

    array_each (row, rows) {
        json_object *pods = json_build(
            arena, "[{status: {containerStatuses: [{state: {waiting: %p}}]}}]", tree(row->given));
        struct rollout rollout = rollout_observe(arena, NULL, NULL, NULL, pods);
        about(row->given);
        expect(rollout.obstacle.is_lasting);
        expect_text(rollout.awaits_registry ? "waits" : "halts", row->expected);
    }
}
