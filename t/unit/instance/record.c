/* A record is refused if it is damaged or too new, and is printed as it was but for what changed.
 */
#include "t/unit/harness.h"

#include "lib/model/api/kind.h"
#include "t/unit/records.h"

TEST(damage_and_formats)
{
    static const struct example rows[] = {
        {"{}", "ok"},
        {"{unknown: anything}", "ok"},
        {"{format: null}", "ok"},
        {"{format: '3'}", "RecordTooNew"},
        {"{format: '3', version: other}", "RecordTooNew"},
        {"{format: two}", "RecordDamaged"},
        {"{placement: null}", "RecordDamaged"},
        {"{placement: '{}'}", "RecordDamaged"},
        {"{version: {image: null}}", "RecordDamaged"},
        {"{applied: null}", "RecordDamaged"},
        {"{applied: '{\"inUse\": tr'}", "RecordDamaged"},
        {"{applied: '[]'}", "RecordDamaged"},
        {"{applied: {inUse: 'true'}}", "RecordDamaged"},
        {"{applied: {retry: {at: soon}}}", "RecordDamaged"},
        {"{applied: {providers: a}}", "RecordDamaged"},
        {"{released: ''}", "RecordDamaged"},
        {"{layers: x}", "RecordDamaged"},
        {"{operation: {name: a, holder: b}}", "RecordDamaged"},
    };

    array_each (row, rows) {
        struct record record;
        about(row->given);
        bool parsed = record_parse(arena, record_config_map(arena, row->given), &record, error);
        expect_text(outcome(parsed, error), row->expected);
        expect(parsed == (record.object != NULL));
    }
}

TEST(what_has_not_changed_keeps_its_bytes)
{
    struct record record = record_with(
        arena, "{applied: '{ \"inUse\" : false }', later: x, version: {later: 1}, format: null}");

    expect(json_equal(record_print(arena, &record), record.object));
    record.pin.target = "91.0.0";
    expect_fields(record_keys(arena, &record),
                  "{later: x, version: {later: 1, target: 91.0.0}, format: null}");
    expect_text(json_text(record_print(arena, &record), "data.applied"), "{ \"inUse\" : false }");
}

TEST(what_is_cleared_leaves_nothing_behind)
{
    struct record record =
        record_with(arena, "{applied: {retry: {attempts: 1, at: 2}}, plainHttp: {host: a},"
                           " operation: {name: a, holder: b, deadline: 1}, setup: {a: 1}}");

    record.done = (struct occ_done){0};
    record.operation = (struct operation){0};
    record.plain_http_host = NULL;
    record.wanted = NULL;
    expect_json(json_at(record_keys(arena, &record), "applied"), "{}");
    expect_fields(record_keys(arena, &record), "{plainHttp: null, operation: null, setup: null}");
}

#define FULL                                                                                    \
    "{layers: {a: 1}, images: {redis: a}, plainHttp: {host: a},"                                \
    " emptyDatabase: {place: a}, setup: {a: 1}, operation: {name: a, holder: b, deadline: 1},"  \
    " version: {previous: {version: a, image: b, chartVersion: c}, target: a, underWay: true}," \
    " released: {digest: a, own: b, changed: {a: null}, replicas: 2, podless: true},"           \
    " applied: {installed: true, providers: [], prepared: {version: a, attempts: 2}}}"

TEST(a_new_record_holds_all_that_was_put_into_it)
{
    struct record record = record_with(arena, FULL);
    json_object *expected = record_keys(arena, &record);

    record.object = tree("{}");
    expect(json_equal(record_keys(arena, &record), expected));
}

TEST(the_cache_keeps_all_but_the_release)
{
    json_object *config_map = record_config_map(arena, FULL), *whole = json_copy(arena, config_map);

    json_set(whole, "data.release", json_string(arena, "{}"));
    expect(json_equal(kind_compact(arena, KIND_CONFIG_MAP, whole), config_map));
}
