/* A damaged record is refused, and one of format 1 is completed. */
#include "t/unit/harness.h"

#include "lib/model/instance/record.h"

#define SOUND                                                                                    \
    "{placement: '{\"spec.database.type\": \"sqlite\"}', images: '{}', applied: '{}',"           \
    " version: '{\"requested\": \"a\", \"version\": \"b\", \"image\": \"c\", \"chartVersion\": " \
    "\"d\"}'}"

static json_object *record_with(struct arena *arena, const char *data)
{
    return json_build(arena, "{metadata: {namespace: 'a', name: 'b'}, data: %p}",
                      tree_over(SOUND, data));
}

TEST(damage)
{
    static const struct example rows[] = {
        {"{}", "ok"},
        {"{unknown: anything}", "ok"},
        {"{placement: null}", "RecordDamaged"},
        {"{placement: '{}'}", "RecordDamaged"},
        {"{version: '{\"version\": \"33.0.2\"}'}", "RecordDamaged"},
        {"{applied: '{\"inUse\": tr'}", "RecordDamaged"},
        {"{applied: '[]'}", "RecordDamaged"},
        {"{released: ''}", "RecordDamaged"},
        {"{layers: x}", "RecordDamaged"},
    };

    array_each (row, rows) {
        about(row->given);
        expect_text(outcome(record_check(record_with(arena, row->given), error), error),
                    row->expected);
    }
}

TEST(format_1_tells_of_its_profile_and_of_plain_http)
{
    static const struct {
        const char *revision, *instance, *ingress, *profile, *host;
    } rows[] = {
        {"uid/1", "{status: {url: 'http://a'}}", NULL, "production", "a"},
        {"built-in/0", "{}", "{spec: {rules: [{host: a}]}}", NULL, "a"},
        {NULL, "{status: {url: 'https://a'}}", "{spec: {rules: [{host: a}], tls: []}}", NULL, NULL},
    };

    array_each (row, rows) {
        json_object *record = record_with(arena, "{}");
        record_put(
            record, "released",
            json_build(arena, "{inputs: {%s: %s}}", "NextcloudProfile production", row->revision));
        json_object *migrated =
            record_migrate(arena, record, tree(row->instance), tree(row->ingress));
        about(row->instance);
        expect(record_needs_migration(record) && !record_needs_migration(migrated));
        expect_text(json_text(record_get(arena, migrated, "layers"), "profile"), row->profile);
        expect_text(json_text(record_get(arena, migrated, "plainHttp"), "host"), row->host);
    }
}
