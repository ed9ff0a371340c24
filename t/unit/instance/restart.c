/* When a restart halts its change for the other instances. */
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
        {{helm_failed, .was_healthy = true, .has_begun = true}, RESTART_BROKE},
        {{occ_failed, .pods_complete = true, .was_healthy = true, .has_begun = true},
         RESTART_BROKE},
        {{rejected, .pods_complete = true, .was_healthy = true, .has_begun = true}, RESTART_OVER},
        {{helm_failed, .has_begun = true}, RESTART_OVER},
        {{ready, .was_healthy = true, .awaits_last_look = true}, RESTART_UNDER_WAY},
        {{ready, .was_healthy = true, .awaits_last_look = true, .is_overdue = true}, RESTART_OVER},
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
    expect(restart_can_testify(&ready) && restart_can_testify(&unchecked));
    expect(!restart_can_testify(&helm_failed) && !restart_can_testify(&starting));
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
