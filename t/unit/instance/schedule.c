/* Windows and ticks. */
#include "t/unit/harness.h"

#include "lib/model/instance/schedule.h"

#define HOUR 3600L
#define MIDNIGHT (HOUR * 24 * 20000)

TEST(a_window_is_four_hours_of_each_day)
{
    static const struct {
        const char *start;
        long now, opened;
        bool is_open;
    } rows[] = {
        {"2", 2 * HOUR - 1, -22 * HOUR, false},
        {"2", 2 * HOUR, 2 * HOUR, true},
        {"2", 6 * HOUR - 1, 2 * HOUR, true},
        {"2", 6 * HOUR, 2 * HOUR, false},
        {"0", 0, 0, true},
        {"08:09", 9 * HOUR, 8 * HOUR + 540, true},
        {"22:30", HOUR, -HOUR - 1800, true},
    };
    static const char *const none[] = {NULL, "", "24", "-1", "2:5", "02:60", "2\n", "noon"};

    array_each (row, rows) {
        struct window window = schedule_window_at(row->start, MIDNIGHT + row->now);
        about(text_format(arena, "%s at %ld s", row->start, row->now));
        expect(window.exists && window.is_open == row->is_open);
        expect_number(window.opened - MIDNIGHT, row->opened);
        expect_number(window.next - window.opened, 24 * HOUR);
    }
    array_each (start, none) {
        about(text_or(*start, "absent"));
        expect(!schedule_window_at(*start, MIDNIGHT).exists &&
               !schedule_window_at(*start, MIDNIGHT).is_open);
    }
}

TEST(a_thousand_ticks_are_spread_over_the_interval)
{
    enum { INTERVAL = 900 };
    int in_second[INTERVAL] = {0}, in_minute[INTERVAL / 60] = {0};

    for (int i = 0; i < 1000; i++) {
        const char *uid = text_format(arena, "5f0c1e52-0000-4000-8000-%012d", i);
        time_t tick = schedule_tick_latest(uid, INTERVAL, MIDNIGHT);
        expect(tick <= MIDNIGHT && tick > MIDNIGHT - INTERVAL);
        expect_number(schedule_tick_latest(uid, INTERVAL, tick + INTERVAL - 1), tick);
        expect_number(schedule_tick_latest(uid, INTERVAL, tick + INTERVAL), tick + INTERVAL);
        in_second[tick % INTERVAL]++;
        in_minute[tick % INTERVAL / 60]++;
    }
    array_each (count, in_second)
        expect(*count <= 8);
    array_each (count, in_minute)
        expect(*count >= 40 && *count <= 100);
}
