/* Windows and ticks. */
#include "lib/model/instance/schedule.h"

#include <stdlib.h>

#include "lib/base/digest.h"
#include "lib/base/text.h"

#define DAY (24L * 3600)

/* The latest time not after `now` that lies `offset` into a period. */
static time_t latest(time_t now, long period, long offset)
{
    return now - ((now - offset) % period + period) % period;
}

struct window schedule_window_at(const char *start, time_t now)
{
    char *rest;

    if (!text_matches(start, "^([01]?[0-9]|2[0-3])(:[0-5][0-9])?$"))
        return (struct window){0};
    long offset = strtol(start, &rest, 10) * 3600;
    if (*rest)
        offset += strtol(rest + 1, NULL, 10) * 60;
    time_t opened = latest(now, DAY, offset);
    return (struct window){true, now - opened < WINDOW_SECONDS, opened, opened + DAY};
}

long schedule_window_hour(const char *start)
{
    struct window window = schedule_window_at(start, DAY);

    return window.exists ? window.opened % DAY / 3600 : -1;
}

long schedule_tick_offset(const char *seed, long interval)
{
    SCOPED_ARENA(arena);
    return strtol(text_copy(arena, digest_text(arena, seed), 7), NULL, 16) % interval;
}

time_t schedule_tick_latest(const char *seed, long interval, time_t now)
{
    return latest(now, interval, schedule_tick_offset(seed, interval));
}
