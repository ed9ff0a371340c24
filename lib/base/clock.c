/* Clocks, timestamps and durations. */
#include "lib/base/clock.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

#define DIGITS "0123456789"
#define LONGEST_DURATION (100 * 365 * 86400.0)

double clock_steady(void)
{
    struct timespec now;

    if (clock_gettime(CLOCK_MONOTONIC, &now) != 0)
        abort();
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int clock_milliseconds_until(double deadline)
{
    return (int)fmin(fmax(ceil((deadline - clock_steady()) * 1000), 0), INT_MAX);
}

const char *timestamp_format(struct arena *arena, time_t time)
{
    enum { SIZE = 40 };
    char *text = arena_alloc(arena, SIZE);
    struct tm parts;

    if (gmtime_r(&time, &parts))
        (void)strftime(text, SIZE, "%FT%TZ", &parts);
    return text;
}

bool timestamp_parse(const char *text, time_t *time_r)
{
    struct tm parts = {0}, zone = {0};
    const char *rest = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &parts) : NULL;

    if (!rest)
        return false;
    if (*rest == '.')
        rest += 1 + strspn(rest + 1, DIGITS);
    rest = strptime(rest, "%z", &zone);
    if (!rest || *rest)
        return false;
    *time_r = timegm(&parts) - zone.tm_gmtoff;
    return true;
}

/* Reads a unit and steps over it; 0 if there is none. */
static double read_unit(const char **text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};

    array_each (unit, units) {
        if (text_starts_with(*text, unit->name)) {
            *text += strlen(unit->name);
            return unit->seconds;
        }
    }
    return 0;
}

bool duration_parse(const char *text, double *seconds_r)
{
    if (!text_matches(text, "^([0-9]+|([0-9]+(\\.[0-9]+)?(ms|s|m|h|d))+)$"))
        return false;
    *seconds_r = 0;
    while (*text) {
        char *end;
        double amount = strtod(text, &end);
        text = end;
        *seconds_r += *text ? amount * read_unit(&text) : amount;
    }
    return *seconds_r <= LONGEST_DURATION;
}

double backoff_delay(unsigned failures, double first, double longest)
{
    return fmin(first * exp2(fmax(failures, 1) - 1), longest);
}
