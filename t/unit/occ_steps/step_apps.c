/* The calls that switch, check and repair apps. */
#include "t/unit/harness.h"

#include "t/unit/occ_steps/conversation.h"

#define CALENDAR "{apps: {declared: {calendar: true}, count: 1}}"
#define AS_STORED "{apps: a0dff790cfcc972a354c818aa9ff3214}" /* by an earlier release, for that */
#define HAS_IT                             \
    {                                      \
        "app:list", 0, ENABLED("calendar") \
    }
#define LACKS_IT                        \
    {                                   \
        "app:list", 0, ENABLED("files") \
    }
#define NOT_IN_STORE "Could not download app calendar, it was not found on the appstore"
#define HEALTHY "{apps: {installed: [calendar]}, conditions: {AppsHealthy: {status: 'True'}}}"

TEST(a_change_switches_what_differs)
{
    static const struct conversation_row rows[] = {
        {"already so",
         {CALENDAR, NULL, {HAS_IT}},
         "app:list settings",
         .applied = AS_STORED,
         HEALTHY},
        {"enabled",
         {CALENDAR, "{retry: {attempts: 3}}", {LACKS_IT, HAS_IT}},
         "app:list app:enable app:list settings",
         .applied = "{retry: null}",
         HEALTHY},
        {"disabled",
         {"{apps: {declared: {calendar: false}}}", NULL, {HAS_IT}},
         "app:list app:disable app:list settings"},
        {"one that fails is only reported",
         {CALENDAR, NULL, {{"app:enable", 1, NOT_IN_STORE "\n"}}},
         "app:list app:enable app:list settings",
         .applied = AS_STORED,
         "{apps: {missing: [calendar], errors: {calendar: '" NOT_IN_STORE "'}},"
         " conditions: {AppsHealthy: {reason: AppsMissing}}}"},
        {"as is one that hangs",
         {CALENDAR, NULL, {{"app:enable", CUT_OFF}}},
         "app:list app:enable app:list settings",
         .status = "{apps: {errors: {calendar: occ was killed}}}"},
        {"and another change does not try it again", {CALENDAR, AS_STORED}, "settings"},
        {"but a request does",
         {"{apps: {declared: {calendar: true}, count: 1}, reconcile: {instance: a}}", AS_STORED},
         "app:list app:enable app:list settings"},
        {"no list",
         {CALENDAR, NULL, {{"app:list", 0, "{}"}}},
         "app:list",
         "failure",
         "{apps: null}"},
        {"none declared any more",
         {.status = HEALTHY},
         "settings",
         .status = "{apps: null, conditions: {AppsHealthy: null}}"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.configure = true});
}

TEST(a_check_changes_nothing)
{
    static const struct conversation_row rows[] = {
        {"all is well",
         {CALENDAR, "{retry: {attempts: 1}}", {HAS_IT}},
         "app:list",
         .applied = "{retry: null}",
         HEALTHY},
        {"drift", {CALENDAR}, "app:list", .status = "{apps: {missing: [calendar]}}"},
        {"it fails",
         {CALENDAR, NULL, {{"app:list", 1}}, .status = HEALTHY},
         "app:list",
         .status = HEALTHY},
        {"an accepted app keeps the upgrade's condition",
         {CALENDAR, "{accepted: [calendar]}"},
         "app:list",
         .applied = "{accepted: [calendar]}",
         "{conditions: {AppsHealthy: null}}"},
        {"until it is back",
         {CALENDAR, "{accepted: [calendar]}", {HAS_IT}},
         "app:list",
         .applied = "{accepted: null}",
         HEALTHY},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.check_apps = true});
}

TEST(a_repair_backs_off_until_it_works)
{
    static const struct conversation_row rows[] = {
        {"in vain",
         {CALENDAR, "{retry: {attempts: 2}}"},
         "app:list app:enable app:list",
         .applied = "{retry: {attempts: 3, at: 1020}}"},
        {"it works",
         {CALENDAR, "{retry: {attempts: 2}}", {LACKS_IT, HAS_IT}},
         "app:list app:enable app:list",
         .applied = "{retry: null}"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.repair_apps = true});
}
