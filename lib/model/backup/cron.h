/* Schedules in cron's five fields, in UTC. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "lib/base/error.h"

enum cron_field { CRON_MINUTE, CRON_HOUR, CRON_DAY, CRON_MONTH, CRON_WEEKDAY, CRON_FIELDS };

struct cron {
    uint64_t allowed[CRON_FIELDS]; /* one bit for each value */
    bool either_day;               /* both kinds of day are restricted, and one match is enough */
};

/* Also takes @daily and its kin. Refuses a schedule that is malformed, or that never comes. */
bool cron_parse(const char *text, struct cron *cron_r, struct error *error);

/* Its first time after `after`. */
time_t cron_next(const struct cron *cron, time_t after);
