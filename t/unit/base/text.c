/* Strings, and the texts of errors. */
#include "t/unit/harness.h"

#include <ctype.h>

TEST(predicates_are_false_for_null)
{
    expect(!text_equal(NULL, NULL));
    expect(!text_starts_with(NULL, ""));
    expect(!text_is_among(NULL, TEXTS("a", "")));
    expect(!text_matches(NULL, ".*"));
    expect(text_is_among("b", TEXTS("a", "b")));
}

TEST(patterns_stay_apart_however_many_there_are)
{
    for (int turn = 0; turn < 100; turn++) {
        const char *pattern = text_format(arena, "^%d$", turn % 30);
        expect(text_matches(text_format(arena, "%d", turn % 30), pattern));
        expect(!text_matches("30", pattern));
        expect(!text_matches("(", "("));
    }
}

TEST(trimming_and_escaping)
{
    expect_text(text_trim(arena, " \t a b\r\n"), "a b");
    expect_text(text_trim(arena, " \n"), "");
    expect_text(text_lower(arena, "Cloud.EXAMPLE"), "cloud.example");
    expect_text(text_for_url(arena, "../a b?c=d&e#%"), "..%2Fa%20b%3Fc%3Dd%26e%23%25");
    expect_number(text_distance("kitten", "SITTING"), 3);
    expect_number(text_distance("", "abc"), 3);
}

TEST(an_integer_fills_the_text)
{
    static const char *const bad[] = {
        NULL, "", "-", " 1", "1 ", "+1", "1.0", "0x10", "9223372036854775808"};
    long integer = 0;

    expect(text_to_integer("-42", &integer));
    expect_number(integer, -42);
    array_each (text, bad) {
        about(*text);
        expect(!text_to_integer(*text, &integer));
    }
}

TEST(one_line_of_utf8)
{
    static const struct example rows[] = {
        {"\n a\r\n\tb \x7f", "a b"},
        {"\x1b[1m", "[1m"},
        {"Grüße € 🙂", "Grüße € 🙂"},
        {"cut \xe2\x82", "cut ??"},
        {"\xff", "?"},
        {"\xc0\xaf", "??"},
        {"overlong \xe0\x80\xaf", "overlong ???"},
        {"surrogate \xed\xa0\x80", "surrogate ???"},
        {"too high \xf4\x90\x80\x80", "too high ????"},
    };

    array_each (row, rows) {
        char *text = text_format(arena, "%s", row->given);
        text_make_one_line(text);
        expect_text(text, row->expected);
    }
}

TEST(context_keeps_reason_and_status)
{
    error_set(error, REASON_REJECTED, "two\nlines");
    error->http_status = 409;
    error_add_context(error, "step %d", 1);
    expect_text(error->text, "step 1: two lines");
    expect_text(reason_name(error->reason), "Rejected");
    expect_number(error->http_status, 409);
}

TEST(every_reason_has_a_name_of_its_own_that_its_constant_spells)
{
#define AS_ROW(constant, name) {REASON_##constant, #constant},
    static const struct {
        enum reason reason;
        const char *constant;
    } rows[] = {REASONS(AS_ROW)};

    array_each (row, rows) {
        const char *spelt = "";
        about(row->constant);
        for (const char *letter = reason_name(row->reason); *letter; letter++)
            spelt = text_format(arena, "%s%s%c", spelt, *spelt && isupper(*letter) ? "_" : "",
                                toupper(*letter));
        expect_text(spelt, row->constant);
        expect_number(reason_parse(reason_name(row->reason)), row->reason);
    }
    expect_number(reason_parse("OfANewerOperator"), REASON_UNKNOWN);
    expect_number(reason_parse(NULL), NO_REASON);
}
