/* Points in time, as text. */
#pragma once

#include <stdbool.h>
#include <time.h>

#include "lib/base/arena.h"

/* RFC 3339, as Kubernetes writes it. Parsing also takes fractions and offsets, and NULL. */
const char *timestamp_format(struct arena *arena, time_t time);
bool timestamp_parse(const char *text, time_t *time_r);
