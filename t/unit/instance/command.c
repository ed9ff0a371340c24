/* Commands as people write them, and output as a status can hold it. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/model/instance/command.h"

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

#define WEEK "spec: {ttlSecondsAfterFinished: 604800}"
#define NEW "k8s.bnerd.com/own-ttl: 'true'"
#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration: "
#define OWNS_TTL "fieldsV1: {'f:spec': {'f:ttlSecondsAfterFinished': {}}}"

TEST(a_week_counts_only_if_the_author_gave_it)
{
    static const struct {
        const char *metadata;
        bool own;
    } rows[] = {
        {"{}", false},
        {"{annotations: {" NEW "}}", true},
        {"{annotations: {" NEW ", " LAST_APPLIED "'{\"spec\":{}}'}}", false},
        {"{annotations: {" LAST_APPLIED "'{\"spec\":{\"ttlSecondsAfterFinished\":604800}}'}}",
         true},
        {"{managedFields: [{operation: Update, " OWNS_TTL "}]}", false},
        {"{managedFields: [{operation: Apply, " OWNS_TTL "}]}", true},
        {"{annotations: {" NEW "}, managedFields: [{operation: Apply, fieldsV1: {'f:spec': {}}}]}",
         false},
        {"{annotations: {" NEW
         "}, managedFields: [{operation: Apply, fieldsV1: {'f:status': {}}}]}",
         true},
    };

    array_each (row, rows) {
        about(row->metadata);
        expect_number(command_ttl_is_its_own(
                          tree(text_format(arena, "{" WEEK ", metadata: %s}", row->metadata))),
                      row->own);
    }
    expect(command_ttl_is_its_own(tree("{spec: {ttlSecondsAfterFinished: 3600}}")));
}
