/* Resolving a new instance's version, and keeping it. */
#include "t/unit/harness.h"

#include "lib/model/instance/pin.h"
#include "lib/model/instance/version_map.h"
#include "t/unit/records.h"

/* Majors that the built-in map will not have for years. */
#define MAP                                                                                    \
    "{spec: {aliases: {stable: 90.0.9, lts: 91}, versions: {90.0.9: {}, 90.0.10: {}, 91.0.1: " \
    "{image: 'mirror.example/nc:91', chartVersion: 1.2.3}}}}"

static struct pin *pin_of(struct arena *arena, const char *stored)
{
    struct pin *pin = arena_alloc(arena, sizeof *pin);

    *pin = record_with(arena, text_format(arena, "{version: %s}", stored)).pin;
    return pin;
}

static json_object *as_stored(struct arena *arena, const struct pin *pin)
{
    struct record record = {.object = tree("{}")};

    if (!pin)
        return NULL;
    record.pin = *pin;
    return json_at(record_keys(arena, &record), "version");
}

TEST(a_new_instance)
{
    static const struct example rows[] = {
        {"90.0.9", "{requested: 90.0.9, version: 90.0.9, image: 'nextcloud:90.0.9-apache'}"},
        {"90", "{requested: '90', version: 90.0.10}"},
        {"90.0", "{version: 90.0.10}"},
        {"stable", "{requested: stable, version: 90.0.9}"},
        {"lts", "{version: 91.0.1, image: 'mirror.example/nc:91', chartVersion: 1.2.3}"},
        {"33.0.2", "{version: 33.0.2}"},
    };
    static const char *const unknown[] = {"9", "90.0.1", "92", "newest", ""};

    array_each (row, rows) {
        about(row->given);
        expect_fields(as_stored(arena, pin_request(arena, NULL, row->given, tree(MAP), error)),
                      row->expected);
    }
    array_each (text, unknown) {
        about(*text);
        expect_text(outcome(pin_request(arena, NULL, *text, tree(MAP), error), error),
                    "VersionNotFound");
    }
}

TEST(the_built_in_map_is_enough)
{
    struct pin *pin = pin_request(arena, NULL, "stable", NULL, error);

    expect(text_matches(pin->current.image, "^nextcloud:[0-9]+\\.[0-9]+\\.[0-9]+-apache$"));
    expect(text_matches(pin->current.chart_version, "^[0-9]+\\.[0-9]+\\.[0-9]+$"));
}

TEST(a_pin_stands_when_the_map_changes)
{
    static const char *const requests[] = {"stable", "90", "90.0.9"};
    json_object *changed = tree("{spec: {aliases: {stable: 92.0.0}, versions: {92.0.0: {}, "
                                "90.0.11: {}, 90.0.9: {image: other, chartVersion: 0.0.1}}}}");

    array_each (request, requests) {
        struct pin *pin = pin_request(arena, NULL, *request, tree(MAP), error);
        const char *before = json_print(arena, as_stored(arena, pin));
        about(*request);
        expect(pin);
        expect_json(as_stored(arena, pin_request(arena, pin, *request, changed, error)), before);
        expect_json(as_stored(arena, pin_request(arena, pin, *request, NULL, error)), before);
    }
}

#define LADDER \
    "{spec: {versions: {90.0.1: {}, 90.0.2: {}, 91.0.1: {}, 91.0.2: {}, 92.0.1: {}, 94.0.0: {}}}}"

TEST(a_changed_request_sets_a_target_or_is_refused)
{
    static const struct {
        const char *requested, *outcome, *target;
    } rows[] = {
        {"91", "ok", NULL},         {"91.0.2", "ok", "91.0.2"}, {"92", "ok", "92.0.1"},
        {"90", "DowngradeRefused"}, {"94", "VersionNotFound"},  {"95", "VersionNotFound"},
    };
    struct pin *pinned =
        pin_of(arena, "{requested: '92.0', version: 91.0.1, target: 92.0.0, underWay: true}");

    array_each (row, rows) {
        struct pin *pin = pin_request(arena, pinned, row->requested, tree(LADDER), error);
        about(row->requested);
        expect_text(outcome(pin, error), row->outcome);
        expect_text(pin ? pin->target : NULL, row->target);
        if (pin)
            expect_fields(as_stored(arena, pin), "{version: 91.0.1, underWay: null}");
    }
    about("not even by a patch");
    expect(!pin_request(arena, pin_of(arena, "{version: 91.0.10}"), "91.0.2", tree(LADDER), error));
}

TEST(a_step_is_at_most_one_major)
{
    struct pin *pin = pin_of(arena, "{version: 90.0.1, target: 92.0.1}");

    pin = pin_step(arena, pin, "92.0.1", tree(LADDER), error);
    expect_fields(as_stored(arena, pin),
                  "{version: 91.0.2, image: 'nextcloud:91.0.2-apache', target: 92.0.1}");
    expect_fields(as_stored(arena, pin_step(arena, pin, "92.0.1", tree(LADDER), error)),
                  "{version: 92.0.1, target: null}");
}

TEST(newer_versions)
{
    expect_text(version_map_newer_patch(arena, tree(MAP), "90.0.9"), "90.0.10");
    expect_text(version_map_newer_patch(arena, tree(MAP), "90.0.10"), NULL);
    expect_text(version_map_newer(arena, tree(MAP), "90.0.10"), "91.0.1");
    expect_text(version_map_newer(arena, tree(MAP), "91.0.1"), NULL);
}

#define RUNNING "{requested: '90', version: 90.0.9}"
#define BUILT_IN "{requested: stable, version: 33.0.2}"
#define STEPPED                                                                                 \
    "{requested: '91', version: 91.0.7, previous: {version: 90.0.9, image: old, chartVersion: " \
    "1.0.0}}"

TEST(a_pin_binds_once_it_has_run_and_no_absence_moves_it)
{
    static const struct {
        const char *name, *pinned;
        struct pin_facts facts;
        const char *expected;
    } rows[] = {
        {"a request", RUNNING, {.requested = "91", .installed = "90.0.9"}, "{target: 91.0.1}"},
        {"a request that is left over",
         RUNNING,
         {.requested = "91", .installed = "90.0.9", .request_left_over = true},
         "{version: 90.0.9, target: null}"},
        {"a scheduled upgrade whose request is removed",
         "{requested: '91', version: 90.0.9, target: 91.0.1}",
         {.requested = "lts", .installed = "90.0.9", .request_left_over = true},
         "{target: null}"},
        {"a request without the map",
         RUNNING,
         {.requested = "91", .installed = "90.0.9", .map_is_lost = true},
         NULL},
        {"no request without the map",
         RUNNING,
         {.requested = "90.0", .installed = "90.0.9", .map_is_lost = true},
         "{version: 90.0.9}"},
        {"a built-in version that never ran",
         BUILT_IN,
         {.requested = "stable", .never_had_pods = true},
         "{version: 90.0.9, target: null}"},
        {"one with no image",
         BUILT_IN,
         {.requested = "stable", .lacks_image = true},
         "{version: 90.0.9}"},
        {"one that may be installing", BUILT_IN, {.requested = "stable"}, "{version: 33.0.2}"},
        {"one that has run",
         BUILT_IN,
         {.requested = "stable", .installed = "33.0.2", .lacks_image = true},
         "{version: 33.0.2}"},
        {"back from a step with no image",
         STEPPED,
         {.requested = "90", .installed = "90.0.9", .lacks_image = true, .step_has_not_run = true},
         "{version: 90.0.9, image: old, target: null}"},
        {"a step that the map no longer leads through",
         STEPPED,
         {.requested = "91", .installed = "90.0.9", .lacks_image = true, .step_has_not_run = true},
         "{version: 90.0.9, target: 91.0.1}"},
        {"back from a step that may have run",
         STEPPED,
         {.requested = "90", .installed = "90.0.9", .step_has_not_run = true},
         NULL},
        {"back from a step that has migrated",
         STEPPED,
         {.requested = "90", .installed = "90.0.9", .lacks_image = true},
         NULL},
        {"a step whose entry is corrected",
         "{requested: '91', version: 91.0.1, image: typo, previous: {version: 90.0.9}}",
         {.requested = "91", .installed = "90.0.9", .lacks_image = true, .step_has_not_run = true},
         "{version: 91.0.1, image: 'mirror.example/nc:91'}"},
    };

    array_each (row, rows) {
        struct pin_facts facts = row->facts;
        facts.pinned = pin_of(arena, row->pinned);
        facts.map = facts.map_is_lost ? NULL : tree(MAP);
        struct pin *pin = pin_decide(arena, &facts, error);
        about(row->name);
        if (row->expected)
            expect_fields(as_stored(arena, pin), row->expected);
        else
            expect(!pin && error->reason);
    }
}

TEST(a_map_that_lists_versions_gets_no_built_in_patch)
{
    expect_text(version_map_newer_patch(arena, tree(MAP), "33.0.2"), NULL);
    expect(version_map_newer_patch(arena, tree("{spec: {}}"), "33.0.2"));
}

TEST(a_pin_that_has_moved_back_stays_until_the_request_changes)
{
    struct pin *stepped =
        pin_of(arena, "{requested: '92', version: 91.0.2, target: 92.0.1, underWay: true,"
                      " previous: {version: 90.0.2, image: old, chartVersion: 1.0.0}}");
    struct pin_facts facts = {.pinned = pin_move_back(arena, stepped, stepped->previous),
                              .map = tree(LADDER),
                              .requested = "92",
                              .installed = "90.0.2"};

    expect_json(as_stored(arena, pin_decide(arena, &facts, error)),
                "{requested: '92', version: 90.0.2, image: old, chartVersion: 1.0.0}");
    facts.requested = "91";
    expect_fields(as_stored(arena, pin_decide(arena, &facts, error)),
                  "{version: 90.0.2, target: 91.0.2}");
}

TEST(a_restore_holds_it_where_the_spec_asks_for_more)
{
    static const struct {
        const char *pinned, *was_requested, *requested, *restored, *target;
        bool held;
    } rows[] = {
        {"91.0.0", "91", "91", "90.0.1", "91.0.0", true},
        {"91.0.0", "91", "91", "91.0.0", NULL, false},
        {"91.0.0", "91", "90", "90.0.1", NULL, true},
        {"90.0.2", "90", "90", "90.0.1", NULL, true},
        {"90.0.1", "90", "90", "91.0.0", NULL, false},
        {"91.0.0", "stable", "stable", "90.0.1", "91.0.0", true},
        {"90.0.1", "90", "92", "90.0.1", "92.0.0", true},
    };
    json_object *map = tree("{spec: {aliases: {stable: 92}, versions: {90.0.1: {}, 90.0.2: {}, "
                            "91.0.0: {}, 92.0.0: {}}}}");

    array_each (row, rows) {
        struct pin before = {{row->pinned, "image", "chart"}, .requested = row->was_requested};
        struct pin *pin = pin_restore(arena, &before, row->restored, row->requested, map);

        about(text_format(arena, "%s to %s, asked %s", row->pinned, row->restored, row->requested));
        for (int again = 0; again < 2; again++) {
            expect_text(pin->current.version, row->restored);
            expect_text(pin->target, row->target);
            expect_number(pin->held, row->held);
            pin = pin_request(arena, pin_restore(arena, pin, row->restored, row->requested, map),
                              row->requested, map, error);
        }
        expect(!pin_request(arena, pin, "92.0", map, error)->held);
    }
}
