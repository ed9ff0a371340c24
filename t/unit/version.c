/* Resolving a new instance's version, and keeping it. */
#include "t/unit/harness.h"

#include "lib/model/version.h"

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
