/* The state of an upgrade's step, from what the two jobs have written. */
#include "t/unit/harness.h"

#include "lib/model/instance/upgrade_state.h"
#include "t/unit/records.h"

TEST(one_step_from_90_to_91)
{
    static const struct {
        const char *status, *applied;
        enum upgrade_state state;
    } rows[] = {
        {"{desired: {version: '90', next: '91'}}", "{}", UPGRADE_IDLE},
        {"{desired: {version: '90'}}", "{version: '90', prepared: {version: '91'}}", UPGRADE_IDLE},
        {"{desired: {version: '90', next: '91'}}", "{version: '90'}", UPGRADE_PREPARING},
        {"{desired: {version: '90', next: '91'}}", "{version: '90', prepared: {version: '90.1'}}",
         UPGRADE_PREPARING},
        {"{desired: {version: '90', next: '91'}}", "{version: '90', prepared: {version: '91'}}",
         UPGRADE_PREPARED},
        {"{desired: {version: '91'}, version: '90'}", "{version: '90'}", UPGRADE_ROLLING},
        {"{desired: {version: '91'}, version: '91'}", "{version: '90'}", UPGRADE_FINISHING},
        {"{desired: {version: '91'}}", "{version: '90'}", UPGRADE_FINISHING},
        {"{desired: {version: '91'}, version: '90'}", "{version: '90', prepared: {attempts: 1}}",
         UPGRADE_FINISHING},
        {"{desired: {version: '91', next: '92'}}", "{version: '90', unconverged: [a]}",
         UPGRADE_APPS_BLOCKED},
        {"{desired: {version: '91'}, version: '91'}", "{version: '91'}", UPGRADE_IDLE},
    };

    array_each (row, rows) {
        struct record record =
            record_with(arena, text_format(arena, "{applied: %s}", row->applied));
        json_object *instance = json_build(arena, "{status: %p}", tree(row->status));
        about(text_format(arena, "%s with %s", row->status, row->applied));
        expect_number(upgrade_state_of(instance, &record.done), row->state);
    }
}
