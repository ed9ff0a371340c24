/* The configure job's calls before and after a step of an upgrade. */
#include "t/unit/harness.h"

#include "t/unit/occ_steps/conversation.h"

#define DECK "{apps: {declared: {deck: true}}}"
#define DUE "{status: {desired: {next: 34.0.1, turn: t}}}"
#define ROLLED "{version: 32.0.2}"
#define BLOCKED "{version: 32.0.2, unconverged: [deck], retry: {attempts: 1}}"
#define ACCEPTS "{metadata: {annotations: {k8s.bnerd.com/upgrade-apps-accept: a}}}"
#define SPENT "requests: {upgrade-apps-accept: {instance: a}}"
#define HALF_DONE                      \
    {                                  \
        "status", 0, STATE(true, true) \
    }
#define IN_MAINTENANCE                  \
    {                                   \
        "status", 0, STATE(true, false) \
    }
#define CONVERGE "app:update db:add-missing-indices app:list"
#define FINISHED \
    "{version: 33.0.2, prepared: null, unconverged: null, retry: null, ownsMaintenanceMode: null}"

TEST(before_a_step)
{
    static const struct conversation_row rows[] = {
        {"how things stand",
         {DECK, .instance = DUE},
         "status app:list stranded-apps",
         .applied = "{prepared: {version: 34.0.1, turn: t, missing: [deck], maintenance: null}}"},
        {"an admin is at work",
         {NULL, NULL, {IN_MAINTENANCE}, DUE},
         "status app:list stranded-apps",
         "MaintenanceMode",
         "{prepared: {maintenance: true}}"},
        {"no list",
         {NULL, NULL, {{"app:list", 1}}, DUE},
         "status app:list",
         "failure",
         "{prepared: null}"},
        {"called off",
         {NULL, "{prepared: {version: 34.0.1, missing: []}}"},
         "status",
         .applied = "{prepared: null}"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.prepare_upgrade = true});
}

TEST(after_a_step)
{
    static const struct conversation_row rows[] = {
        {"the image has done it",
         {NULL, ROLLED},
         "status " CONVERGE,
         .applied = FINISHED,
         .events = "Upgraded"},
        {"the image was cut off",
         {NULL, ROLLED, {HALF_DONE, IN_MAINTENANCE}},
         "status upgrade status maintenance:mode status " CONVERGE,
         .applied = FINISHED,
         .events = "Upgraded"},
        {"in an admin's maintenance mode",
         {NULL, "{version: 32.0.2, prepared: {maintenance: true}}", {HALF_DONE, IN_MAINTENANCE}},
         "status upgrade status " CONVERGE,
         "MaintenanceMode",
         FINISHED,
         .events = "Upgraded"},
        {"occ upgrade fails",
         {NULL, ROLLED, {HALF_DONE, {"upgrade", 5, "Update failed\n"}}},
         "status upgrade",
         "failure",
         "{prepared: {attempts: 1, error: Update failed}}"},
        {"for the last time",
         {NULL, "{version: 32.0.2, prepared: {attempts: 3}}", {HALF_DONE}},
         "status",
         "UpgradeFailed"},
        {"no upgrade of ours", {NULL, NULL, {HALF_DONE}}, "status", "UpgradeUnfinished"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.finish_upgrade = true});
}

TEST(the_apps_after_a_step)
{
    static const struct conversation_row rows[] = {
        {"an app is left behind",
         {DECK, "{version: 32.0.2, " SPENT "}", .instance = ACCEPTS},
         "status " CONVERGE " app:enable app:list",
         .applied = "{version: 32.0.2, unconverged: [deck], retry: {attempts: 1, at: 1005}}",
         "{conditions: {AppsHealthy: {reason: PostUpgradeAppsDisabled}}}",
         "PostUpgradeAppsDisabled"},
        {"that was missing before",
         {DECK, "{version: 32.0.2, prepared: {missing: [deck]}}"},
         "status " CONVERGE " app:enable app:list",
         .applied = FINISHED,
         .events = "Upgraded"},
        {"that was given up before the step",
         {DECK, "{version: 32.0.2, prepared: {check: {accepted: [deck]}}}"},
         "status " CONVERGE " app:enable app:list",
         .applied = "{version: 33.0.2, accepted: [deck]}",
         "{conditions: {AppsHealthy: {reason: PostUpgradeAppsDisabled}}}",
         "PostUpgradeAppsDisabled Upgraded"},
        {"but another was",
         {DECK, "{version: 32.0.2, prepared: {check: {accepted: [spreed]}}}"},
         "status " CONVERGE " app:enable app:list",
         .applied = "{version: 32.0.2, unconverged: [deck]}",
         .events = "PostUpgradeAppsDisabled"},
        {"that is accepted ahead",
         {DECK, ROLLED, .instance = ACCEPTS},
         "status " CONVERGE " app:enable app:list",
         .applied = "{version: 33.0.2, accepted: [deck], " SPENT "}",
         .events = "PostUpgradeAppsDisabled Upgraded"},
        {"an acceptance ends with the upgrade",
         {NULL, ROLLED, .instance = ACCEPTS},
         "status " CONVERGE,
         .applied = "{" SPENT "}",
         .events = "Upgraded"},
        {"but is kept for its next step",
         {NULL, ROLLED, .instance = ACCEPTS,
          .keys = "{version: {version: 33.0.2, image: i, chartVersion: c, target: 34.0.1}}"},
         "status " CONVERGE,
         .applied = "{requests: null}",
         .events = "Upgraded"},
        {"tried again",
         {DECK, BLOCKED},
         "status app:update app:list app:enable app:list",
         .applied = "{retry: {attempts: 2}}"},
        {"back",
         {DECK, BLOCKED, {{"app:list", 0, ENABLED("deck")}}},
         "status app:update app:list",
         .applied = FINISHED,
         "{conditions: {AppsHealthy: {status: 'True'}}}",
         "Upgraded"},
        {"accepted",
         {DECK, BLOCKED, .instance = ACCEPTS},
         "status app:update app:list app:enable app:list",
         .applied = "{version: 33.0.2, accepted: [deck]}",
         "{conditions: {AppsHealthy: {reason: PostUpgradeAppsDisabled}}}",
         "Upgraded"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.finish_upgrade = true});
}

TEST(only_a_step_without_a_backup_asks_for_help)
{
    struct scene scene = {NULL,
                          "{version: 32.0.2, prepared: {attempts: 2}, pause: {'on': true}}",
                          {HALF_DONE, {"upgrade", 5, "Update failed\n"}}};
    struct configure_plan plan = {.finish_upgrade = true};

    expect_mention(conversation_for(arena, &scene, plan).error, "then run occ upgrade");
    scene.keys = "{step: {version: 33.0.2, snapshot: s}}";
    struct conversation held = conversation_for(arena, &scene, plan);
    expect_text(held.outcome, "UpgradeFailed");
    expect_text(held.error, "occ upgrade failed 3 times: Update failed");
}

TEST(an_attempt_and_its_maintenance_mode_are_noted_first)
{
    struct conversation held = conversation_for(arena, &(struct scene){NULL, ROLLED, {HALF_DONE}},
                                                (struct configure_plan){.finish_upgrade = true});

    expect_fields(json_find(held.calls, "command", "upgrade"),
                  "{applied: {ownsMaintenanceMode: true, prepared: {attempts: 1}}}");
}
