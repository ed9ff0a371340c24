/* Commands as people write them, and output as a status can hold it. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/model/command.h"

TEST(a_line_is_split_and_never_expanded)
{
    static const struct example rows[] = {
        {" a \t b\nc ", "[a, b, c]"},
        {"a 'b c' \"d e\" f\\ g", "[a, b c, d e, f g]"},
        {"--value='a'\"b\"c '' \"\"", "[--value=abc, '', '']"},
        {"'a\\b' \"a\\b\" \"\\\"\\\\\\$\"", "['a\\b', 'a\\b', '\"\\$']"},
        {"\"it's\" '\"'", "['it''s', '\"']"},
        {"a \\\n b\\\nc 'd\ne'", "[a, bc, \"d\\ne\"]"},
        {"$HOME $(id) `id` * ~ a;b | #c", "[$HOME, $(id), '`id`', '*', '~', a;b, '|', '#c']"},
        {"a\\", "['a\\']"},
        {"", "[]"},
        {"a 'b"},
        {"a \"b\\\""},
    };

    array_each (row, rows) {
        json_object *words = command_split(arena, row->given);
        about(row->given);
        expect_json(words, row->expected);
        if (words)
            expect_json(command_split(arena, command_line(arena, words)), row->expected);
    }
}

TEST(both_shapes_give_lists_of_text)
{
    static const struct example rows[] = {
        {"[a b, [c d, e]]", "[[a, b], [c d, e]]"},
        {"[occ a, php occ a, [occ, a], php a, a occ]", "[[a], [a], [a], [php, a], [a, occ]]"},
        {"[[a, 5, true]]", "[[a, '5', 'true']]"},
    };
    static const char *const malformed[] = {
        "[a, '']",   "[a, []]",     "[a, occ]",   "[a, \"'\"]",     "[a, 5]",
        "[a, null]", "[a, {b: c}]", "[a, [[b]]]", "[a, [b, null]]", "[a, [b, {c: d}]]"};

    array_each (row, rows) {
        about(row->given);
        expect_json(command_arguments(arena, tree(row->given), error), row->expected);
    }
    array_each (commands, malformed) {
        about(*commands);
        expect_text(outcome(command_arguments(arena, tree(*commands), error), error),
                    "InvalidCommand");
        expect_mention(error->text, "spec.commands[1]");
    }
}

TEST(a_snippet_is_valid_text_within_its_limit)
{
    static const struct example rows[] = {
        {"", ""},
        {"a\tb\r\n", "a\tb\r\n"},
        {"0123456789", "0123456789"},
        {"0123456789x", "0123\n[cut]"},
        {"gr\xc3\xbcn", "gr\xc3\xbcn"},
        {"abc\xc3\xbc and more", "abc?\n[cut]"},
        {"\xff\x1b[0m\xc3", "??[0m?"},
    };

    array_each (row, rows) {
        about(row->given);
        expect_text(command_snippet(arena, row->given, strlen(row->given), 10, false),
                    row->expected);
    }
    expect_text(command_snippet(arena, "a\0b", 3, 10, false), "a?b");
    expect_text(command_snippet(arena, "ab", 2, 10, true), "ab\n[cut]");
}
