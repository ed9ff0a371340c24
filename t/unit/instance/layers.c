/* A value that shows because the one above it is gone asks for nothing. */
#include "t/unit/harness.h"

#include "lib/model/api/names.h"
#include "lib/model/instance/layers.h"
#include "lib/model/instance/spec.h"

/* A scene is {own, template, profile, base}: a claim's spec, and what lies below it. */
static struct layers layers_of(struct arena *arena, const char *yaml, struct error *error)
{
    json_object *scene = tree(yaml);
    json_object *spec = json_merge(arena, json_at(scene, "template"), json_at(scene, "own"));
    struct layers layers = {
        .instance = json_build(arena, "{spec: %p, status: {version: '32.0.2'}}", spec),
        .claim = json_build(arena, "{spec: %p}", json_at(scene, "own")),
    };

    object_set_annotation(
        layers.instance, ANNOTATION_TEMPLATE,
        json_print(arena, json_build(arena, "{spec: %p}", json_at(scene, "template"))));
    if (json_at(scene, "profile"))
        layers.profile = json_build(arena, "{metadata: {name: %s}, spec: {base: %s, defaults: %p}}",
                                    spec_profile_name(spec), json_text(scene, "base"),
                                    json_at(scene, "profile"));
    layers.effective = spec_resolve(arena, spec, layers.profile, error);
    return layers;
}

static json_object *live_through(struct arena *arena, const char *const *scenes,
                                 struct error *error)
{
    json_object *memory = NULL;

    for (; *scenes; scenes++) {
        struct layers layers = layers_of(arena, *scenes, error);
        memory = layers_remember(arena, &layers, memory);
    }
    return memory;
}

TEST(what_is_left_over)
{
    static const char overriding[] = "{own: {version: 32}, template: {version: 33}}";
    static const char revealed[] = "{own: {}, template: {version: 33}}";
    static const char small[] = "{own: {persistence: {size: 1Gi}}}";
    static const struct {
        const char *path, *scenes[4];
        bool left_over;
    } rows[] = {
        {"version", {"{own: {version: 32}}", "{own: {version: 33}}"}, false},
        {"version", {"{own: {version: 32}}", "{own: {}}"}, true},
        {"version", {"{profile: {version: 32}}", "{profile: {version: 33}}"}, false},
        {"version", {"{profile: {version: 32}}", "{profile: {}}"}, true},
        {"version", {overriding, revealed, revealed}, true},
        {"version", {overriding, revealed, "{own: {version: 33}, template: {version: 33}}"}, false},
        {"version",
         {"{own: {version: 32}, profile: {version: 33}}", "{profile: {version: 33}}",
          "{profile: {version: 34}}"},
         false},
        {"version",
         {"{own: {profile: a}, profile: {version: 32}}",
          "{own: {profile: b}, profile: {version: 33}}"},
         false},
        {"version",
         {"{own: {profile: a}, profile: {version: 32}}", "{own: {profile: testing}}"},
         true},
        {"version",
         {"{own: {profile: a}, profile: {version: 32}}", "{profile: {version: 33}}"},
         true},
        {"persistence.size", {small, "{own: {}}"}, true},
        {"persistence.size", {"{profile: {}, base: testing}", "{profile: {}}"}, true},
        {"persistence.size",
         {"{profile: {}, base: testing}", "{profile: {}, base: production}"},
         false},
        {"persistence.size", {small, "{own: {}}", small}, false},
        {"persistence.size",
         {"{own: {helm: {values: {persistence: {size: 1Gi}}}}}", "{own: {}}"},
         true},
        {"persistence.size", {"{own: {profile: testing}}", "{own: {profile: production}}"}, false},
        {"persistence.size", {"{own: {profile: testing}}", "{own: {}}"}, true},
    };

    array_each (row, rows) {
        about(text_format(arena, "row %td", row - rows));
        expect(layers_left_over(live_through(arena, row->scenes, error), row->path) ==
               row->left_over);
    }
}

TEST(a_profile_that_was_there_must_stay)
{
    static const struct example rows[] = {
        {"{own: {profile: testing}, profile: {}}", "ok"},
        {"{own: {profile: testing}}", "ProfileNotFound"},
        {"{own: {profile: production}}", "ok"},
    };
    json_object *memory = live_through(arena, TEXTS(rows[0].given), error);

    array_each (row, rows) {
        struct layers layers = layers_of(arena, row->given, error);
        about(row->given);
        expect_text(outcome(layers_check_profile(&layers, memory, error), error), row->expected);
    }
}

TEST(a_removed_tag_upgrades_only_to_a_stated_version)
{
    static const struct {
        const char *scene, *pinned, *outcome;
    } rows[] = {
        {"{own: {}}", "33.0.2", "InvalidSpec"},
        {"{own: {}}", "32.0.2", "ok"},
        {"{own: {version: 33}}", "33.0.2", "ok"},
        {"{own: {image: {tag: other}}}", "33.0.2", "ok"},
    };
    json_object *before = live_through(arena, TEXTS("{own: {image: {tag: 32-apache}}}"), error);

    array_each (row, rows) {
        struct layers layers = layers_of(arena, row->scene, error);
        json_object *after = layers_remember(arena, &layers, before);
        about(row->scene);
        expect_text(outcome(layers_check_tag(&layers, before, after, row->pinned, error), error),
                    row->outcome);
    }
}
