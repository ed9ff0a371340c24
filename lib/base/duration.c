/* Reading a duration. */
#include "lib/base/duration.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

#define LONGEST_DURATION (100 * 365 * 86400.0)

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
