/* What becomes of spec.groups and spec.quota. */
#include "t/unit/harness.h"

#include "lib/model/instance/occ_steps/quota.h"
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
        json_object *spec = json_build(arena, "{quota: {perUser: %s}}", row->given);
        expect_text(json_text(quota_settings(arena, spec), "apps.files.default_quota"),
                    row->expected);
    }
    expect(!quota_settings(arena, tree("{quota: {}}")));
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
    };

    array_each (row, rows)
        conversation_check_row(arena, row, (struct configure_plan){.configure = true});
}
