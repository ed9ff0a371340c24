/* What a record of format 1 lacks is worked out. releases.c does it with real records. */
#include "t/unit/harness.h"

#include "lib/model/instance/record_migration.h"
#include "t/unit/records.h"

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
        struct record record = record_with(arena, "{format: null}");
        about(row->instance);
        record.released.revisions =
            json_build(arena, "{%s: %s}", "NextcloudProfile production", row->revision);
        record_migration_apply(
            arena, &record,
            &(struct migration_facts){tree_over("{spec: {}}", row->instance), tree(row->ingress)});
        expect_fields(record_keys(arena, &record), "{format: '2'}");
        expect_text(json_text(record.layers, "profile"), row->profile);
        expect_text(record.plain_http_host, row->host);
    }
}
