/* The maintenance tasks, and whose maintenance mode is ended. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/configure_work.h"
#include "t/unit/occ_steps/conversation.h"

#define OURS "{ownsMaintenanceMode: true}"
#define NOT_OURS "{ownsMaintenanceMode: null}"
#define ON                              \
    {                                   \
        "status", 0, STATE(true, false) \
    }
#define OFF                              \
    {                                    \
        "status", 0, STATE(false, false) \
    }
#define UP_TO_REPAIR "status db:add-missing-indices status maintenance:repair status"

TEST(only_our_own_mode_is_ended)
{
    static const struct conversation_row rows[] = {
        {"ours", {NULL, OURS, {ON}}, "status maintenance:mode status", .applied = NOT_OURS},
        {"it has ended", {NULL, OURS}, "status", .applied = NOT_OURS},
        {"it stays on", {NULL, OURS, {ON, ON}}, "status maintenance:mode status", "failure", OURS},
        {"the database is behind",
         {NULL, OURS, {{"status", 0, STATE(true, true)}}},
         "status",
         "UpgradeUnfinished",
         OURS},
        {"an admin's", {NULL, NULL, {ON}}, "status", "MaintenanceMode"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.leave_maintenance_mode = true});
}

static struct conversation maintain(struct arena *arena, const struct scene *scene)
{
    return conversation_over(arena, scene, conversation_record(arena, scene),
                             configure_work_maintain, NULL);
}

TEST(a_task_that_fails_stops_no_other)
{
    static const struct conversation_row rows[] = {
        {"all succeed",
         {0},
         UP_TO_REPAIR " files:cleanup mimetypes",
         .applied = "{maintainedAt: 1000, ownsMaintenanceMode: null}",
         "{maintenance: {succeeded: true}}",
         "MaintenanceDone"},
        {"one fails",
         {NULL, NULL, {{"db:add-missing-indices", 1, "No\n"}}},
         UP_TO_REPAIR " files:cleanup mimetypes",
         .status = "{maintenance: {succeeded: false}}",
         "MaintenanceFailed"},
        {"the repair is cut off",
         {NULL, NULL, {OFF, OFF, {"maintenance:repair", CUT_OFF}, ON}},
         UP_TO_REPAIR " maintenance:mode status files:cleanup mimetypes",
         .applied = NOT_OURS,
         .events = "MaintenanceFailed"},
        {"an admin switches the mode on meanwhile",
         {NULL, NULL, {OFF, ON, ON}},
         UP_TO_REPAIR " files:cleanup mimetypes",
         "MaintenanceMode",
         NOT_OURS,
         .events = "MaintenanceDone"},
    };

    array_each (row, rows) {
        struct conversation held = maintain(arena, &row->scene);
        conversation_expect(&held, row);
    }
}

TEST(the_mode_is_noted_as_ours_before_the_repair)
{
    struct conversation held =
        maintain(arena, &(struct scene){NULL, NULL, {{"maintenance:repair", CUT_OFF}}});

    expect_fields(json_find(held.calls, "command", "maintenance:repair"), "{applied: " OURS "}");
    expect_json(json_element(json_at(held.status, "maintenance.tasks"), 1),
                "{command: 'maintenance:repair', succeeded: false, message: occ was killed}");
}
