/* Failures that are tried again, each time after a longer wait. */
#pragma once

#include <time.h>

#include "lib/model/instance/backup_state.h"

/* Counts a failure. The wait is `first_wait` seconds, and doubles up to an hour. */
void setback_note(struct setback *setback, enum reason reason, const char *message, long first_wait,
                  time_t now);
