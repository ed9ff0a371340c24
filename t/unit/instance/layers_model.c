/* The merge of layers, against a model that looks each path up from the top layer down. */
#include "t/unit/seeded.h"

#include "lib/model/instance/spec.h"
#include "lib/model/pool/binding.h"

enum { PROFILE, TEMPLATE, CLAIM, LAYERS, DEPTH = 3 };

/* Few keys, so that the layers often meet. */
static const char *const keys[] = {"a", "b", "c"};

static bool is_map(json_object *value)
{
    return json_object_is_type(value, json_type_object);
}

static json_object *random_map(struct arena *arena, struct dice *dice, int depth)
{
    json_object *map = json_build(arena, "{}");
    unsigned first = roll(dice, COUNT_OF(keys));

    for (unsigned i = 0; i < COUNT_OF(keys); i++) {
        const char *key = keys[(first + i) % COUNT_OF(keys)];
        unsigned shape = roll(dice, depth > 1 ? 8 : 5);
        if (shape == 1)
            json_put_null(map, key);
        else if (shape == 2)
            json_put(map, key, json_build(arena, "[%d]", (int)roll(dice, 100)));
        else if (shape == 3)
            json_put(map, key, json_boolean(arena, roll(dice, 2)));
        else if (shape == 4)
            json_put(map, key, json_build(arena, "%d", (int)roll(dice, 100)));
        else if (shape > 4)
            json_put(map, key, random_map(arena, dice, depth - 1));
    }
    return map;
}

/* `layers` are the maps at one path, lowest first, with NULL for one that has none there. */
static void expect_top_layer_wins(json_object *merged, json_object *const layers[LAYERS])
{
    array_each (key, keys) {
        json_object *maps[LAYERS] = {0}, *top = NULL, *actual = NULL;
        bool given = false;
        for (int layer = LAYERS - 1; layer >= 0; layer--) {
            json_object *value;
            if (!json_object_object_get_ex(layers[layer], *key, &value))
                continue;
            top = given ? top : value;
            given = true;
            if (!is_map(value))
                break; /* it hides all that lies below */
            maps[layer] = value;
        }
        expect((bool)json_object_object_get_ex(merged, *key, &actual) == given);
        expect(is_map(top) ? is_map(actual) : json_equal(actual, top));
        if (is_map(top))
            expect_top_layer_wins(actual, maps);
    }
}

PROPERTY(any_path_has_the_value_of_the_top_layer_that_names_it, 500)
{
    json_object *layers[LAYERS];

    array_each (layer, layers)
        *layer = random_map(arena, dice, DEPTH);
    json_object *given = json_build(arena, "[%p, %p, %p]", layers[0], layers[1], layers[2]);
    json_object *merged = json_merge(arena, json_merge(arena, layers[0], layers[1]), layers[2]);

    expect_top_layer_wins(merged, layers);
    expect(json_equal(json_build(arena, "[%p, %p, %p]", layers[0], layers[1], layers[2]), given));
    expect_text(json_digest(arena, json_merge(arena, layers[2], merged)),
                json_digest(arena, merged));
}

static const struct field {
    const char *path, *built_in;
    const char *const *choices;
} fields[] = {
    {"version", "stable", TEXTS("32", "33", "latest")},
    {"persistence.size", "2Gi", TEXTS("3Gi", "4Gi")},
    {"persistence.storageClass", NULL, TEXTS("fast", "cheap")},
    {"resources.limits.memory", "768Mi", TEXTS("1Gi", "2Gi")},
    {"resources.limits.cpu", "1", TEXTS("2", "3")},
    {"helm.values.podLabels.a", NULL, TEXTS("x", "y", "")},
    {"settings.apps.files.a", NULL, TEXTS("x", "y")},
    {"settings.apps.files.b", NULL, TEXTS("x", "y")},
};

PROPERTY(a_claim_lies_over_its_template_over_its_profile_over_the_built_in_one, 200)
{
    json_object *specs[LAYERS];
    const char *expected[COUNT_OF(fields)];

    array_each (spec, specs)
        *spec = json_build(arena, "{}");
    array_each (field, fields) {
        const char **value = &expected[field - fields];
        *value = field->built_in;
        array_each (spec, specs) {
            if (roll(dice, 3) > 0)
                continue;
            *value = roll_among(dice, field->choices);
            json_set(*spec, field->path, json_string(arena, *value));
        }
    }
    json_object *profile =
        json_build(arena, "{spec: {base: 'development', defaults: %p}}", specs[PROFILE]);
    json_object *spec = binding_instance_spec(arena, json_build(arena, "{spec: %p}", specs[CLAIM]),
                                              json_build(arena, "{spec: %p}", specs[TEMPLATE]));
    json_object *effective = spec_resolve(arena, spec, profile, error);

    array_each (field, fields)
        expect_text(json_text(effective, field->path), expected[field - fields]);
    expect(json_equal(spec_resolve(arena, effective, profile, error), effective));
}
