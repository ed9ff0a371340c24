/* Office is connected after the configuration, and never holds that up. */
#include "t/unit/harness.h"

#include "t/unit/occ_steps/conversation.h"

#define ACTIVATE "richdocuments:activate-config"
#define OFFICE "{office: 'https://office.example'}"
#define DUE "{office: {due: true}}"
#define CONNECTED(reason) "{conditions: {OfficeConnected: {reason: " reason "}}}"
#define REFUSED "Checking configuration\nFailed to fetch discovery endpoint\ncURL error 7\n"

TEST(the_step_makes_no_call)
{
    static const struct conversation_row rows[] = {
        {"a new server",
         {OFFICE, "{office: {due: true, attempts: 9, at: 9999}}"},
         "settings",
         .applied = "{office: {due: true, attempts: null, at: null}}"},
        {"one from before the step",
         {OFFICE, "{background: {steps: {office: d}}}", .keys = "{laterSteps: {office: d}}"},
         "settings",
         .applied = "{office: null}"},
        {"none any more",
         {NULL, "{office: {due: true}, steps: {office: x}}",
          .status = CONNECTED("OfficeUnreachable")},
         "settings",
         .applied = "{office: null}",
         "{conditions: {OfficeConnected: null}}"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row,
                               (struct configure_plan){.configure = true, .connect_office = true});
}

TEST(connecting)
{
    static const struct conversation_row rows[] = {
        {"it answers",
         {"{web: {}}", DUE},
         "config:app:get " ACTIVATE " web",
         .applied = "{office: null}",
         CONNECTED("OfficeAnswered")},
        {"the spec has the public URL",
         {"{settings: {apps: {richdocuments: {public_wopi_url: u}}}}", DUE},
         "config:app:get " ACTIVATE " config:app:set"},
        {"it does not answer",
         {OFFICE, DUE, {{ACTIVATE, 1, REFUSED}}},
         "config:app:get " ACTIVATE,
         .applied = "{office: {due: true, attempts: 1, at: 1005}}",
         CONNECTED("OfficeUnreachable")},
        {"it hangs",
         {OFFICE, DUE, {{ACTIVATE, CUT_OFF}}},
         "config:app:get " ACTIVATE,
         .status = CONNECTED("OfficeUnreachable")},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.connect_office = true});
}

TEST(the_callback_url_stays_and_the_message_has_the_cause)
{
    struct scene scene = {
        OFFICE, DUE, {{"config:app:get", 0, "http://back\n"}, {ACTIVATE, 1, REFUSED}}};
    struct conversation held =
        conversation_for(arena, &scene, (struct configure_plan){.connect_office = true});

    expect_text(json_text(json_element(held.calls, 1), "line"),
                ACTIVATE " --callback-url=http://back");
    expect_mention(json_text(held.status, "conditions.OfficeConnected.message"),
                   "server: Failed to fetch discovery endpoint cURL error 7");
}
