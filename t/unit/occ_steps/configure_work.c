/* The order of the configure job's calls, and what it then reports as achieved. */
#include "t/unit/harness.h"

#include "t/unit/occ_steps/conversation.h"

#define ACHIEVED "{achieved: {configuration: earlier, pod: p}}"
#define SPARE "{metadata: {labels: {assigned: 'false'}}}"
#define FRESH "{installed: null, version: null}"
#define OWN_ADMIN "admin: {secret: own, digest: own}"
#define NO_FILES "apps: {declared: {files: false}}"
#define BANNER "Nextcloud is in maintenance mode, no apps are loaded.\n"

TEST(a_new_pod_is_checked)
{
    static const struct conversation_row rows[] = {
        {"after a restart",
         {.status = ACHIEVED},
         "status",
         .status = "{version: 33.0.2, achieved: {configuration: earlier, pod: null}}"},
        {"after the install",
         {NULL, FRESH},
         "status mimetypes first-job db:add-missing-indices user:delete",
         .applied = "{installed: true, version: 33.0.2}"},
        {"a spare rehearses its handover",
         {NULL, FRESH, .instance = SPARE},
         "status mimetypes first-job db:add-missing-indices user:add login user:delete app-tables",
         .applied = "{installed: true, inUse: null}"},
        {"which may fail",
         {NULL, FRESH, {{"mimetypes", 1}, {"user:add", 1}, {"app-tables", 1}}, SPARE},
         "status mimetypes first-job db:add-missing-indices user:add user:delete app-tables",
         .applied = "{installed: true}"},
        {"but leaves no account",
         {NULL, FRESH, {{"user:delete", 1}}, SPARE},
         "status mimetypes first-job db:add-missing-indices user:add login user:delete",
         "failure",
         "{installed: null}"},
        {"which was cut off",
         {NULL, FRESH, {{"status", 0, "{\"installed\":false}\n"}}},
         "status",
         "InstallInterrupted",
         "{installed: null}"},
        {"PHP is broken", {NULL, NULL, {{"status", 255}}}, "status", "failure"},
        {"without a volume",
         {"{ephemeral: true, " OWN_ADMIN "}", "{admin: own, inUse: true, steps: {other: x}}"},
         "status user:add user:setting settings",
         .applied = "{admin: own, steps: null}"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.check_pod = true});
}

TEST(a_configuration_is_achieved_whole_or_not_at_all)
{
    static const struct conversation_row rows[] = {
        {"a host is one call",
         {.status = ACHIEVED},
         "settings",
         .status = "{achieved: {configuration: wanted, pod: p}}"},
        {"cut off",
         {NULL, NULL, {{"settings", CUT_OFF}}, .status = ACHIEVED},
         "settings",
         "failure",
         .status = "{achieved: {configuration: null, pod: p}}"},
        {"a banner",
         {NULL,
          NULL,
          {{"settings", 0, NONE_REFUSED, BANNER}, {"status", 0, STATE(true, false)}},
          .status = ACHIEVED},
         "settings status",
         "MaintenanceMode",
         .status = "{achieved: {pod: null}}"},
        {"a refused login keeps no app in service",
         {"{" OWN_ADMIN ", " NO_FILES "}", NULL, {{"user:add", 1}}},
         "user:add app:list app:disable app:list",
         "AdminRejected",
         "{inUse: null}"},
        {"but a failure ends the run",
         {"{" OWN_ADMIN ", " NO_FILES "}", NULL, {{"user:add", CUT_OFF}}},
         "user:add",
         "failure"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.configure = true});
}

TEST(nothing_is_asked_twice_or_too_late)
{
    struct scene with_apps = {"{apps: {declared: {files: true}}}"};
    struct scene refused = {"{" OWN_ADMIN "}", "{providers: [b]}", {{"user:add", 1}}};

    expect_text(conversation_for(arena, &with_apps,
                                 (struct configure_plan){
                                     .configure = true, .check_apps = true, .catch_up = true})
                    .commands,
                "app:list settings");
    expect_text(
        conversation_for(arena, &refused,
                         (struct configure_plan){.configure = true, .retire_providers = true})
            .commands,
        "app:list providers user:add");
}

TEST(catching_up_never_takes_back_what_was_achieved)
{
    static const struct conversation_row rows[] = {
        {"it works", {.status = ACHIEVED}, "settings", .status = ACHIEVED},
        {"it fails",
         {NULL, NULL, {{"settings", 1}}, .status = ACHIEVED},
         "settings",
         .applied = "{background: {attempts: 1, at: 1005}}",
         ACHIEVED,
         "OccFailed"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.catch_up = true});
}
