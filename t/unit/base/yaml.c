/* YAML as people and their editors write it. */
#include "t/unit/harness.h"

#include "lib/base/yaml.h"

TEST(documents)
{
    static const struct example rows[] = {
        {"# nothing\n", "{}"},
        {"a: 1\r\nb:\r\n  c: x\r\n", "{\"a\":1,\"b\":{\"c\":\"x\"}}"},
        {"\xef\xbb\xbfkey: 1\n", "{\"key\":1}"},
        {"---\na: 1\n---\n", "{\"a\":1}"},
        {"a: [1.10, 010, '1', no, true, -3]", "{\"a\":[\"1.10\",\"010\",\"1\",\"no\",true,-3]}"},
        {"a: ~\nb:\nc: 'null'", "{\"a\":null,\"b\":null,\"c\":\"null\"}"},
        {"a: [null, 1]", "{\"a\":[null,1]}"},
        {"a: &x [1]\nb: *x", "{\"a\":[1],\"b\":[1]}"},
        {"a: &x {p: 1, q: 1}\nb: {q: 2, <<: *x}",
         "{\"a\":{\"p\":1,\"q\":1},\"b\":{\"q\":2,\"p\":1}}"},
    };

    array_each (row, rows) {
        struct yaml yaml = {0};
        about(row->given);
        expect(yaml_read(arena, "f", row->given, &yaml, error));
        expect_text(json_print(arena, yaml.root), row->expected);
    }
}

TEST(errors_name_the_line)
{
    static const struct example rows[] = {
        {"a: 1\r\nb: 2\r\na: 3\r\n", "f:3: the key \"a\" appears twice"},
        {"a:\na: 1\n", "f:2: the key \"a\" appears twice"},
        {"a:\n\tb: 1\n", "f:2: a tab"},
        {"a: 1\nb: *nowhere\n", "f:2: "},
        {"a: 1\nb: 2\n# Gr\xfc\xdf Gott, in Latin-1\n", "f:3: "},
        {"- a\n", "f:1: "},
        {"[a]: 1\n", "f:1: a key"},
        {"a: 1\n---\nb: 2\n", "several documents"},
        {"a: &loop [*loop]\n", "too deep"},
    };

    array_each (row, rows) {
        struct yaml yaml;
        expect(!yaml_read(arena, "f", row->given, &yaml, error));
        expect_mention(error->text, row->expected);
    }
}

TEST(an_alias_bomb_is_refused)
{
    const char *text = "k0: &k0 x\n";
    struct yaml yaml;

    /* Nine levels of ten: a billion leaves. */
    for (int level = 1; level <= 9; level++) {
        text = text_format(arena, "%sk%d: &k%d\n", text, level, level);
        for (int i = 0; i < 10; i++)
            text = text_format(arena, "%s- *k%d\n", text, level - 1);
    }
    expect(!yaml_read(arena, "f", text, &yaml, error));
    expect_mention(error->text, "too large");
}
