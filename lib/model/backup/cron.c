/* Reading a cron schedule, and finding its next time. */
#include "lib/model/backup/cron.h"

#include <string.h>

#include "lib/base/text.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, SUNDAY_AGAIN = 7 };

/* From one 29 February to the next, across the turn of a century. */
#define LONGEST_WAIT (9L * 366 * DAY)

static const struct field {
    const char *name;
    long least, most;
    const char *const *words; /* for the values from `least` on */
} fields[CRON_FIELDS] = {
    [CRON_MINUTE] = {"minute", 0, 59},
    [CRON_HOUR] = {"hour", 0, 23},
    [CRON_DAY] = {"day of the month", 1, 31},
    [CRON_MONTH] = {"month", 1, 12,
                    TEXTS("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct",
                          "nov", "dec")},
    [CRON_WEEKDAY] = {"day of the week", 0, SUNDAY_AGAIN,
                      TEXTS("sun", "mon", "tue", "wed", "thu", "fri", "sat")},
};

static const struct {
    const char *name, *fields;
} nicknames[] = {
    {"@hourly", "0 * * * *"},   {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},   {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
};

static bool read_value(const struct field *field, const char *text, long *value_r)
{
    for (size_t i = 0; i < text_count(field->words); i++)
        if (text_equal(text, field->words[i])) {
            *value_r = field->least + (long)i;
            return true;
        }
    return text_to_integer(text, value_r) && *value_r >= field->least && *value_r <= field->most;
}

/* A value, a range or a star, each with an optional step. */
static bool read_item(const struct field *field, char *item, uint64_t *allowed)
{
    char *range = strsep(&item, "/");
    long first = field->least, last = field->most, step = 1;

    if (item && (!text_to_integer(item, &step) || step < 1 || step > field->most))
        return false;
    if (!text_is_among(range, TEXTS("*", "?"))) {
        if (!read_value(field, strsep(&range, "-"), &first) ||
            (range && !read_value(field, range, &last)))
            return false;
        if (!range && !item)
            last = first;
    }
    for (long value = first; value <= last; value += step)
        *allowed |= UINT64_C(1) << value;
    return first <= last;
}

static bool read_field(const struct field *field, const char *word, uint64_t *allowed,
                       struct error *error)
{
    SCOPED_ARENA(arena);

    for (char *rest = text_lower(arena, word); rest;)
        if (!read_item(field, strsep(&rest, ","), allowed))
            return refuse(error, REASON_INVALID_SPEC, "\"%s\" is no %s; use %ld to %ld", word,
                          field->name, field->least, field->most);
    return true;
}

static bool has(const struct cron *cron, enum cron_field field, int value)
{
    return cron->allowed[field] >> value & 1;
}

static bool has_day(const struct cron *cron, const struct tm *date)
{
    bool of_month = has(cron, CRON_DAY, date->tm_mday);
    bool of_week = has(cron, CRON_WEEKDAY, date->tm_wday) ||
                   (date->tm_wday == 0 && has(cron, CRON_WEEKDAY, SUNDAY_AGAIN));

    return has(cron, CRON_MONTH, date->tm_mon + 1) &&
           (cron->either_day ? of_month || of_week : of_month && of_week);
}

static time_t start_of_next(time_t time, long unit)
{
    return (time / unit + 1) * unit;
}

/* 0 if it never comes. */
time_t cron_next(const struct cron *cron, time_t after)
{
    time_t time = start_of_next(after, MINUTE);
    struct tm date;

    while (time - after < LONGEST_WAIT && gmtime_r(&time, &date)) {
        if (!has_day(cron, &date))
            time = start_of_next(time, DAY);
        else if (!has(cron, CRON_HOUR, date.tm_hour))
            time = start_of_next(time, HOUR);
        else if (!has(cron, CRON_MINUTE, date.tm_min))
            time += MINUTE;
        else
            return time;
    }
    return 0;
}

bool cron_parse(const char *text, struct cron *cron_r, struct error *error)
{
    SCOPED_ARENA(arena);
    char *line = text_trim(arena, text), *rest = NULL;
    const char *words[CRON_FIELDS + 1];

    array_each (nickname, nicknames)
        if (text_equal(text_lower(arena, line), nickname->name))
            line = text_trim(arena, nickname->fields);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = strtok_r(i == 0 ? line : NULL, " \t", &rest);
    if (!words[CRON_WEEKDAY] || words[CRON_FIELDS])
        return refuse(
            error, REASON_INVALID_SPEC,
            "give five cron fields, or one of @hourly, @daily, @weekly, @monthly and @yearly");

    *cron_r = (struct cron){.either_day = !strchr("*?", *words[CRON_DAY]) &&
                                          !strchr("*?", *words[CRON_WEEKDAY])};
    for (enum cron_field field = 0; field < CRON_FIELDS; field++)
        if (!read_field(&fields[field], words[field], &cron_r->allowed[field], error))
            return false;
    return cron_next(cron_r, 0) ||
           refuse(error, REASON_INVALID_SPEC, "that month has no such day; choose another");
}
