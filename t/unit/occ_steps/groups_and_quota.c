/* What becomes of spec.groups and spec.quota. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/step_quota.h"
#include "lib/model/instance/spec.h"
#include "t/unit/occ_steps/conversation.h"

TEST(a_size_is_spelt_as_nextcloud_reads_it)
{
    static const struct example rows[] = {
        {"5Gi", "5 GB"},   {"5 GB", "5 GB"},   {"5GiB", "5 GB"},
        {"5g", "5 GB"},    {"0 B", "0 B"},     {"1.5Ti", "1.5 TB"},
        {"100b", "100 B"}, {"500M", "500 MB"}, {"none", "none"},
    };

    array_each (row, rows) {
        struct occ_wanted_facts facts = {json_build(arena, "{quota: {perUser: %s}}", row->given)};
        expect_text(json_text(step_quota_want(arena, &facts), ""), row->expected);
    }
    expect(!step_quota_want(arena, &(struct occ_wanted_facts){tree("{quota: {}}")}));
}

TEST(the_quota_is_set_only_when_it_changes)
{
    const struct configure_plan plan = {.configure = true};
    struct scene scene = {"{quota: 5 GB}", "{keys: {apps: {files: {default_quota: true}}}}"};
    struct conversation first = conversation_for(arena, &scene, plan);

    expect_text(json_text(json_element(first.calls, 0), "line"),
                "config:app:set --value=5 GB files default_quota");
    expect_no_mention(json_print(arena, json_find(first.calls, "command", "settings")),
                      "default_quota");
    scene.applied = json_print(arena, first.applied);
    expect_text(conversation_for(arena, &scene, plan).commands, "settings");
    scene.setup = NULL;
    expect_text(conversation_for(arena, &scene, plan).commands, "config:app:delete settings");
}

TEST(the_groups_of_all_layers_add_up)
{
    json_object *lower = tree("{groups: [{id: a, displayName: A}, {id: b, displayName: B}]}");
    json_object *upper = tree("{groups: [{id: c}, {id: b}, {id: a, displayName: Mine}]}");

    expect_json(spec_merge(arena, lower, upper),
                "{groups: [{id: a, displayName: Mine}, {id: b, displayName: B}, {id: c}]}");
}

TEST(all_groups_take_one_call_and_none_is_removed)
{
    static const struct conversation_row rows[] = {
        {"new", {"{groups: [{id: a}, {id: b}]}"}, "groups settings"},
        {"gone", {NULL, "{steps: {groups: old}}"}, "settings", .applied = "{steps: null}"},
        {"refused", {"{groups: [{id: a}]}", NULL, {{"groups", 1}}}, "groups", "SettingsRejected"},
        {"refused after the handover",
         {"{groups: [{id: a}]}", "{inUse: true}", {{"groups", 1}}},
         "groups settings",
         "SettingsRejected"},
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.configure = true});
}
