/* Writing and reading RFC 3339. */
#include "lib/base/timestamp.h"

#include <string.h>

#define DIGITS "0123456789"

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
