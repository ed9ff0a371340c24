/* When the configure job lets users in again, and what it does first. */
#include "t/unit/harness.h"

#include "t/unit/occ_steps/conversation.h"

#define STEP "{step: {version: 33.0.2, snapshot: s}}"
#define ROLLED "{version: 32.0.2, pause: {'on': true}}"
#define PAUSED "{pause: {'on': true}}"
#define RESTORED(more) "{pause: {'on': true, followsRestore: true" more "}}"
#define INEXACT RESTORED(", scansFiles: true, renewsFingerprint: true")
#define RESUMED "{pause: null}"
#define OWN_ADMIN "{admin: {secret: own, digest: own}}"
#define CONVERGE "status app:update db:add-missing-indices app:list"
#define CONFIGURE "status settings maintenance:update:htaccess"
#define SCAN " files:scan files:scan-app-data"
#define BANNER "Nextcloud is in maintenance mode, no apps are loaded.\n"
#define IN_MAINTENANCE                  \
    {                                   \
        "status", 0, STATE(true, false) \
    }

TEST(the_pause_ends_with_the_step)
{
    static const struct conversation_row rows[] = {
        {"finished",
         {NULL, ROLLED, .keys = STEP},
         CONVERGE " end-pause",
         .applied = RESUMED,
         .events = "Upgraded"},
        {"an app is left behind",
         {"{apps: {declared: {deck: true}}}", ROLLED, .keys = STEP},
         CONVERGE " app:enable app:list end-pause",
         .applied = "{pause: null, unconverged: [deck]}",
         .events = "PostUpgradeAppsDisabled"},
        {"in an admin's maintenance mode",
         {NULL, ROLLED, {IN_MAINTENANCE}, .keys = STEP},
         CONVERGE " end-pause",
         "MaintenanceMode",
         RESUMED,
         .events = "Upgraded"},
        {"not while it may be rolled back",
         {NULL, ROLLED, {{"status", 0, STATE(true, true)}, {"upgrade", 5}}, .keys = STEP},
         "status upgrade",
         "failure",
         ROLLED},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.finish_upgrade = true});
}

TEST(the_end_of_the_step_is_saved_before_users_are_let_in)
{
    struct conversation held = conversation_for(arena, &(struct scene){NULL, ROLLED, .keys = STEP},
                                                (struct configure_plan){.finish_upgrade = true});

    expect_fields(json_find(held.calls, "command", "end-pause"),
                  "{applied: {version: 33.0.2, pause: {'on': true}}}");
}

TEST(the_pause_of_a_step_that_was_called_off_waits_for_nothing)
{
    static const struct conversation_row rows[] = {
        {"a refused login",
         {OWN_ADMIN, PAUSED, {{"user:add", 1}}},
         "status end-pause user:add",
         "AdminRejected",
         RESUMED},
        {"occ is broken",
         {NULL, PAUSED, {{"status", 255}}},
         "status end-pause",
         "failure",
         RESUMED},
        {"the backup cannot be deleted",
         {NULL, PAUSED, {{"end-pause", 0, "the pause has ended\n"}}},
         "status end-pause settings",
         .applied = RESUMED,
         .events = "OccFailed"},
        {"the pause's file cannot",
         {NULL, PAUSED, {{"end-pause", 1}}},
         "status end-pause",
         "failure",
         PAUSED},
    };

    array_each (row, rows)
        conversation_check_row(arena, row,
                               (struct configure_plan){.end_pause = true, .configure = true});
}

TEST(after_a_restore_the_spec_is_applied_first)
{
    static const struct conversation_row rows[] = {
        {"a rollback",
         {NULL, RESTORED("")},
         CONFIGURE " end-pause",
         .applied = RESUMED,
         "{achieved: {configuration: wanted}}"},
        {"of an inexact backup",
         {NULL, INEXACT},
         CONFIGURE SCAN " maintenance:data-fingerprint end-pause",
         .applied = RESUMED},
        {"of one in maintenance mode",
         {NULL,
          "{ownsMaintenanceMode: true, pause: {'on': true, followsRestore: true}}",
          {IN_MAINTENANCE}},
         "status maintenance:mode " CONFIGURE " end-pause",
         .applied = RESUMED},
        {"no login is tried",
         {OWN_ADMIN, "{inUse: true, pause: {'on': true, followsRestore: true}}"},
         "status user:add user:setting settings maintenance:update:htaccess end-pause",
         .applied = "{admin: own, pause: null}"},
        {"not even of an account that may be ours",
         {OWN_ADMIN,
          "{newAdmin: {digest: own}, pause: {'on': true, followsRestore: true}}",
          {{"user:add", 1, "The account already exists."}, {"user:info", 0, "{\"groups\":[]}"}}},
         "status user:add user:info",
         "AdminRejected",
         PAUSED},
        {"a setting fails",
         {NULL, INEXACT, {{"settings", 1}}},
         "status settings",
         "failure",
         INEXACT},
        {".htaccess and a scan fail",
         {NULL, INEXACT, {{"maintenance:update:htaccess", 1}, {"files:scan", 1}}},
         CONFIGURE SCAN " maintenance:data-fingerprint end-pause",
         .applied = RESUMED,
         .events = "OccFailed"},
        {"a scan is cut off",
         {NULL, INEXACT, {{"files:scan", CUT_OFF}}},
         CONFIGURE " files:scan",
         "failure",
         INEXACT},
        {"the fingerprint fails",
         {NULL, INEXACT, {{"maintenance:data-fingerprint", 1}}},
         CONFIGURE SCAN " maintenance:data-fingerprint",
         "failure",
         "{pause: {'on': true, scansFiles: null, renewsFingerprint: true}}"},
        {"an admin is at work",
         {NULL,
          RESTORED(""),
          {IN_MAINTENANCE, {"settings", 0, NONE_REFUSED, BANNER}, IN_MAINTENANCE}},
         CONFIGURE " end-pause status",
         "MaintenanceMode",
         RESUMED},
        {"so that nothing can be scanned",
         {NULL, INEXACT, {IN_MAINTENANCE}},
         CONFIGURE,
         "MaintenanceMode",
         INEXACT},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.end_pause = true});
}
