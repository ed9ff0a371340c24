/* AppAPI is switched off only where nobody uses it. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/step_app_api.h"
#include "t/unit/occ_steps/conversation.h"

#define LIST "app_api:daemon:list"
#define NONE LIST, 0, "No registered daemon configs.\n"

TEST(the_calls)
{
    static const struct conversation_row rows[] = {
        {"without a daemon", {"{appApi: true}", NULL, {{NONE}}}, LIST " app:disable settings"},
        {"with one",
         {"{appApi: true}", NULL, {{LIST, 0, "Registered ExApp daemon configs:\n"}}},
         LIST " settings"},
        {"off already", {"{appApi: true}", NULL, {{LIST, 1}}}, LIST " settings"},
        {"only once",
         {"{appApi: true, reconcile: {instance: a}}", "{steps: {appApi: 'off'}}"},
         "settings"},
        {"named in the spec since", {NULL, "{steps: {appApi: done}}"}, "settings"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.configure = true});
}

TEST(a_spec_that_names_it_decides)
{
    struct occ_wanted_facts silent = {tree("{apps: {calendar: {}}}")};
    struct occ_wanted_facts naming = {tree("{apps: {custom: {ex: {appId: app_api}}}}")};

    expect(step_app_api_want(arena, &silent));
    expect(!step_app_api_want(arena, &naming));
}
