/* JSON: reading, building, and whole trees. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/base/digest.h"

static json_object *parse(struct arena *arena, const char *text, struct error *error)
{
    return json_parse(arena, text, strlen(text), error);
}

TEST(only_one_whole_container_parses)
{
    static const char *const bad[] = {"",     "1",      "null",  "{\"a\":",     "{} {}",
                                      "[1,]", "<html>", "[NaN]", "[-Infinity]", "{'a':1}"};

    array_each (text, bad) {
        about(*text);
        expect_json(parse(arena, *text, error), NULL);
    }
    expect_json(parse(arena, memset(arena_alloc(arena, 100001), '[', 100000), error), NULL);
    expect_json(json_parse(arena, "[1]rest", 3, error), "[1]");
    expect_number(json_count(parse(arena, "[\"NaN's \\\" I\"]", error)), 1);
}

TEST(readers_fall_back_on_absence_and_other_types)
{
    json_object *root =
        tree("{a: {text: x, number: 33, flag: true}, list: [{n: p}, {n: q}], b.c: 1}");

    expect_text(json_text(root, "a.text"), "x");
    expect_text(json_text(root, "a.number"), NULL);
    expect_text(json_text(root, "a.text.deeper"), NULL);
    expect_text(json_text(NULL, "a"), NULL);
    expect_text(json_spelling(root, "a.number"), "33");
    expect_text(json_spelling(root, "a"), NULL);
    expect_number(json_integer(root, "a.text", 7), 7);
    expect(json_flag(root, "a.flag", false) && !json_flag(root, "a.number", false));
    expect_json(json_member(root, "b.c"), "1");
    expect_json(json_find(json_at(root, "list"), "n", "q"), "{n: q}");
    expect_json(json_element(json_at(root, "list"), 2), NULL);
}

TEST(build_keeps_text_as_text_and_leaves_out_null)
{
    json_object *built = json_build(arena, "{%s: %s, no: %s, list: [%d, %p, %ld, 'a/b', true]}",
                                    "k.ey", "', x: %s\"", (char *)NULL, -1, NULL, 1L << 40);

    expect_text(json_print(arena, built),
                "{\"k.ey\":\"', x: %s\\\"\",\"list\":[-1,1099511627776,\"a/b\",true]}");
}

TEST(trees_share_no_node)
{
    json_object *root = tree("{}"), *part = tree("{n: 1}");

    json_set(root, "a.b", part);
    json_put(part, "n", NULL);
    json_set(root, "x.y", NULL);
    expect_json(root, "{a: {b: {n: 1}}}");
    expect_json(json_merge(arena, root, tree("{a: {b: 2}}")), "{a: {b: 2}}");
    expect_json(root, "{a: {b: {n: 1}}}");
}

TEST(merge_and_diff)
{
    static const struct {
        const char *one, *other, *merged, *patch;
    } rows[] = {
        {"{a: {b: 1, c: 2}}", "{a: {c: 3}}", "{a: {b: 1, c: 3}}", "{a: {b: null, c: 3}}"},
        {"{a: [1, 2]}", "{a: [3]}", "{a: [3]}", "{a: [3]}"},
        {"{a: 1}", "{a: {b: 1}}", "{a: {b: 1}}", "{a: {b: 1}}"},
        {"{a: 1}", "{a: null}", "{a: null}", "{a: null}"},
        {"{a: {b: 1}}", "{a: {b: 1}}", "{a: {b: 1}}", "{}"},
        {"{a: 1}", NULL, "{a: 1}", "{a: null}"},
        {NULL, "{a: {}}", "{a: {}}", "{a: {}}"},
    };

    array_each (row, rows) {
        about(row->one);
        expect_json(json_merge(arena, tree(row->one), tree(row->other)), row->merged);
        expect_json(json_diff(arena, tree(row->one), tree(row->other)), row->patch);
    }
}

TEST(pick_and_contains)
{
    json_object *root = tree("{a: {b: 1, c: 2}, d: {e: 1}, list: [{x: 1, y: 2}, {y: 3}]}");

    expect_json(json_pick(arena, root, TEXTS("a.b", "d.none", "list.x")),
                "{a: {b: 1}, list: [{x: 1}, {}]}");
    expect(json_contains(root, tree("{a: {c: 2}, list: [{x: 1}, {}]}")));
    expect(!json_contains(root, tree("{list: [{x: 1}]}")));
    expect(!json_contains(root, tree("{a: {c: '2'}}")));
    expect(!json_contains(root, tree("{a: {c: null}}")));
}

/* Digests are stored in clusters: another spelling would make every instance look changed. */
TEST(a_digest_is_of_the_sorted_compact_text)
{
    expect_text(json_digest(arena, tree("{b: [{z: 1, y: a/b}], a: null}")),
                digest_text(arena, "{\"a\":null,\"b\":[{\"y\":\"a/b\",\"z\":1}]}"));
}

TEST(different_trees_have_different_digests)
{
    static const char *const pairs[][2] = {
        {"[1,2]", "[2,1]"}, {"[1]", "[\"1\"]"}, {"{\"a\":null}", "{}"}, {"[null,1]", "[1]"}};

    array_each (pair, pairs) {
        about((*pair)[0]);
        expect(!text_equal(json_digest(arena, parse(arena, (*pair)[0], error)),
                           json_digest(arena, parse(arena, (*pair)[1], error))));
    }
}
