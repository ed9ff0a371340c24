/* Cron schedules. */
#include "t/unit/harness.h"

#include "lib/base/timestamp.h"
#include "lib/model/backup/cron.h"

#define TUESDAY "2026-12-29T16:20:30Z"

TEST(the_next_time)
{
    static const struct example rows[] = {
        {"* * * * *", "2026-12-29T16:21:00Z"},       {"20 16 * * *", "2026-12-30T16:20:00Z"},
        {"*/15 * * * *", "2026-12-29T16:30:00Z"},    {"5/20 * * * *", "2026-12-29T16:25:00Z"},
        {"0 9-17/4 * * *", "2026-12-29T17:00:00Z"},  {"00 02,14 * * *", "2026-12-30T02:00:00Z"},
        {"0 0 * * 7", "2027-01-03T00:00:00Z"},       {"0 0 * * Fri-SAT", "2027-01-01T00:00:00Z"},
        {"0 0 15 * thu", "2026-12-31T00:00:00Z"},    {"0 0 */2 * thu", "2026-12-31T00:00:00Z"},
        {"0 0 15 * ?", "2027-01-15T00:00:00Z"},      {"0 0 29 feb *", "2028-02-29T00:00:00Z"},
        {" 30\t2  * * *\n", "2026-12-30T02:30:00Z"}, {"@hourly", "2026-12-29T17:00:00Z"},
        {"@Daily", "2026-12-30T00:00:00Z"},          {"@weekly", "2027-01-03T00:00:00Z"},
        {"@monthly", "2027-01-01T00:00:00Z"},
    };
    time_t now;

    expect(timestamp_parse(TUESDAY, &now));
    array_each (row, rows) {
        struct cron cron;
        about(row->given);
        expect(cron_parse(row->given, &cron, error));
        expect_text(timestamp_format(arena, cron_next(&cron, now)), row->expected);
    }
}

TEST(a_refusal_names_what_is_wrong)
{
    static const struct example rows[] = {
        {"", "five cron fields"},
        {"0 0 * *", "five cron fields"},
        {"0 0 0 * * *", "five cron fields"},
        {"@reboot", "@daily"},
        {"60 * * * *", "\"60\" is no minute; use 0 to 59"},
        {"0 24 * * *", "no hour"},
        {"0 5-2 * * *", "no hour"},
        {"0 1, * * *", "no hour"},
        {"*/0 * * * *", "no minute"},
        {"-1 * * * *", "no minute"},
        {"0 0 0 * *", "no day of the month"},
        {"0 0 * 13 *", "no month"},
        {"0 0 * * monday", "no day of the week"},
        {"0 0 31 2 *", "no such day"},
    };

    array_each (row, rows) {
        struct cron cron;
        about(row->given);
        expect_text(outcome(cron_parse(row->given, &cron, error), error), "InvalidSpec");
        expect_mention(error->text, row->expected);
    }
}
