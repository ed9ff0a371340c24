/* Resolving a new instance's version, and keeping it. */
#include "t/unit/harness.h"

#include "lib/model/instance/version.h"

/* Majors that the built-in map will not have for years. */
#define MAP                                                                                    \
    "{spec: {aliases: {stable: 90.0.9, lts: 91}, versions: {90.0.9: {}, 90.0.10: {}, 91.0.1: " \
    "{image: 'mirror.example/nc:91', chartVersion: 1.2.3}}}}"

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
        expect_fields(version_pin(arena, NULL, row->given, tree(MAP), error), row->expected);
    }
    array_each (text, unknown) {
        about(*text);
        expect_text(outcome(version_pin(arena, NULL, *text, tree(MAP), error), error),
                    "VersionNotFound");
    }
}

TEST(the_built_in_map_is_enough)
{
    json_object *pin = version_pin(arena, NULL, "stable", NULL, error);

    expect(text_matches(json_text(pin, "image"), "^nextcloud:[0-9]+\\.[0-9]+\\.[0-9]+-apache$"));
    expect(text_matches(json_text(pin, "chartVersion"), "^[0-9]+\\.[0-9]+\\.[0-9]+$"));
}

TEST(a_pin_stands_when_the_map_changes)
{
    static const char *const requests[] = {"stable", "90", "90.0.9"};
    json_object *changed = tree("{spec: {aliases: {stable: 92.0.0}, versions: {92.0.0: {}, "
                                "90.0.11: {}, 90.0.9: {image: other, chartVersion: 0.0.1}}}}");

    array_each (request, requests) {
        json_object *pin = version_pin(arena, NULL, *request, tree(MAP), error);
        const char *before = json_print(arena, pin);
        about(*request);
        expect(pin);
        expect_json(version_pin(arena, pin, *request, changed, error), before);
        expect_json(version_pin(arena, pin, *request, NULL, error), before);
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
    json_object *pinned =
        tree("{requested: '92.0', version: 91.0.1, target: 92.0.0, underWay: true}");

    array_each (row, rows) {
        json_object *pin = version_pin(arena, pinned, row->requested, tree(LADDER), error);
        about(row->requested);
        expect_text(outcome(pin, error), row->outcome);
        expect_text(json_text(pin, "target"), row->target);
        if (pin)
            expect_fields(pin, "{version: 91.0.1, underWay: null}");
    }
    about("not even by a patch");
    expect(!version_pin(arena, tree("{version: 91.0.10}"), "91.0.2", tree(LADDER), error));
}

TEST(a_step_is_at_most_one_major)
{
    json_object *pin = tree("{version: 90.0.1, target: 92.0.1}");

    pin = version_step(arena, pin, "92.0.1", tree(LADDER), error);
    expect_fields(pin, "{version: 91.0.2, image: 'nextcloud:91.0.2-apache', target: 92.0.1}");
    expect_fields(version_step(arena, pin, "92.0.1", tree(LADDER), error),
                  "{version: 92.0.1, target: null}");
}

TEST(newer_versions)
{
    expect_text(version_newer_patch(arena, "90.0.9", tree(MAP)), "90.0.10");
    expect_text(version_newer_patch(arena, "90.0.10", tree(MAP)), NULL);
    expect_text(version_newer(arena, "90.0.10", tree(MAP)), "91.0.1");
    expect_text(version_newer(arena, "91.0.1", tree(MAP)), NULL);
}

#define RUNNING "{requested: '90', version: 90.0.9}"
#define BUILT_IN "{requested: stable, version: 33.0.2}"
#define STEPPED "{requested: '91', version: 91.0.7, previous: {version: 90.0.9, image: old}}"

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
         {.requested = "90", .installed = "90.0.9", .lacks_image = true},
         "{version: 90.0.9, image: old, target: null}"},
        {"a step that the map no longer leads through",
         STEPPED,
         {.requested = "91", .installed = "90.0.9", .lacks_image = true},
         "{version: 90.0.9, target: 91.0.1}"},
        {"back from a step that may have run",
         STEPPED,
         {.requested = "90", .installed = "90.0.9"},
         NULL},
        {"back from a step that has migrated",
         STEPPED,
         {.requested = "90", .installed = "90.0.9", .lacks_image = true, .step_has_run = true},
         NULL},
        {"a step whose entry is corrected",
         "{requested: '91', version: 91.0.1, image: typo, previous: {version: 90.0.9}}",
         {.requested = "91", .installed = "90.0.9", .lacks_image = true},
         "{version: 91.0.1, image: 'mirror.example/nc:91'}"},
    };

    array_each (row, rows) {
        struct pin_facts facts = row->facts;
        facts.pinned = tree(row->pinned);
        facts.map = facts.map_is_lost ? NULL : tree(MAP);
        json_object *pin = version_decide(arena, &facts, error);
        about(row->name);
        if (row->expected)
            expect_fields(pin, row->expected);
        else
            expect(!pin && error->reason);
    }
}

TEST(a_map_that_lists_versions_gets_no_built_in_patch)
{
    expect_text(version_newer_patch(arena, "33.0.2", tree(MAP)), NULL);
    expect(version_newer_patch(arena, "33.0.2", tree("{spec: {}}")));
}
