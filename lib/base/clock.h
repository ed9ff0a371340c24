/* Time: points in it, and stretches of it in seconds. */
#pragma once

#include <stdbool.h>
#include <time.h>

#include "lib/base/memory.h"

/* Seconds on a clock that never jumps; for deadlines. */
double clock_steady(void);

/* What is left until a deadline on that clock, as poll() wants it. */
int clock_milliseconds_until(double deadline);

/* RFC 3339, as Kubernetes writes it. Parsing also takes fractions and offsets, and NULL. */
const char *timestamp_format(struct arena *arena, time_t time);
bool timestamp_parse(const char *text, time_t *time_r);

/* Go's syntax ("1h30m", "1.5h", "250ms") with "d" for days added, or bare seconds. */
bool duration_parse(const char *text, double *seconds_r);

/* `first` doubled for each failure after the first, up to `longest`. */
double backoff_delay(unsigned failures, double first, double longest);
