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
