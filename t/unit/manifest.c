/* Finding the objects in a release's manifest. */
#include "t/unit/harness.h"

#include "lib/model/manifest.h"

#define FIRST \
    "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, name: b}\ndata:\n  c: |\n    ---\n"
#define SECOND "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: 1, namespace: n}"

TEST(each_object_keeps_its_text)
{
    json_object *objects = manifest_split(arena, FIRST "---\n# Source: empty.yaml\n" SECOND);

    expect_number(json_count(objects), 2);
    expect_fields(json_element(objects, 0), "{kind: ConfigMap, name: b, namespace: null}");
    expect_text(json_text(json_element(objects, 0), "text"), FIRST);
    expect_fields(json_element(objects, 1), "{apiVersion: apps/v1, name: '1', namespace: n}");
}

TEST(what_names_no_object_is_left_out)
{
    static const char *const manifests[] = {
        NULL,
        "a: [",
        "- a",
        "{apiVersion: v1, kind: List, items: []}",
        "{apiVersion: ../v1, kind: Pod, metadata: {name: a}}",
        "{apiVersion: v1, kind: Pod, metadata: {name: ..}}",
    };

    array_each (manifest, manifests)
        expect_json(manifest_split(arena, *manifest), "[]");
}

TEST(unknown_fields_are_found_in_warnings_and_refusals)
{
    static const struct {
        const char *words, *fields;
    } cases[] = {
        {"", NULL},
        {"I1 warnings.go:110] \"Warning: v1 Endpoints is deprecated\"\n", NULL},
        {"an unknown field of study", NULL},
        {"I1 warnings.go:110] \"Warning: unknown field \\\"spec.a[0].b\\\"\"\n", "spec.a[0].b"},
        {"W1 unknown field \"a\"\nW2 unknown field \"b\"\nW3 unknown field \"a\"", "a, b"},
        {"typed patch object (n/d; apps/v1, Kind=D): .spec.a: field not declared in schema",
         "spec.a"},
        {"unknown field \"1\nunknown field \"2\nunknown field \"3\nunknown field \"4\n"
         "unknown field \"5\nunknown field \"6",
         "1, 2, 3, 4, 5"},
    };

    array_each (each, cases)
        expect_text(manifest_unknown_fields(arena, each->words), each->fields);
}

TEST(an_outline_names_each_object_once_and_holds_no_data)
{
    const char *outline = manifest_outline(arena, SECOND, FIRST SECOND);
    json_object *objects = manifest_split(arena, outline);

    expect_number(json_count(objects), 2);
    expect_fields(json_element(objects, 0), "{apiVersion: apps/v1, name: '1', namespace: n}");
    expect_fields(json_element(objects, 1), "{kind: ConfigMap, name: b, namespace: null}");
    expect_no_mention(outline, "\"data\"");
    expect_text(manifest_outline(arena, outline, FIRST), outline);
    expect_text(manifest_outline(arena, NULL, NULL), "");
}

TEST(an_outline_names_the_items_of_a_list)
{
    const char *list = "kind: List\napiVersion: v1\nitems:\n"
                       "- {apiVersion: v1, kind: Secret, metadata: {name: a}}\n- text\n- {}\n";
    json_object *objects = manifest_split(arena, manifest_outline(arena, list, NULL));

    expect_number(json_count(objects), 1);
    expect_fields(json_element(objects, 0), "{kind: Secret, name: a}");
    expect_number(json_count(manifest_split(arena, list)), 0);
}
