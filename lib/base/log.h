/* The log: one line for each event, on standard error, as text or as JSON. */
#pragma once

#include "lib/base/error.h"

enum log_level { LOG_LEVEL_DEBUG, LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };

extern const char *const log_level_names[]; /* in the order of the levels; ends in NULL */

/* By the names of the configuration's log.level and log.format. */
void log_configure(const char *level_name, const char *format_name);

/* Names the job and the object that the following lines are about, or none. Both are borrowed. */
void log_set_subject(const char *job, const char *object);

void log_line(enum log_level level, const char *format, ...) PRINTF_LIKE(2, 3);

#define log_debug(...) log_line(LOG_LEVEL_DEBUG, __VA_ARGS__)
#define log_info(...) log_line(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_line(LOG_LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_line(LOG_LEVEL_ERROR, __VA_ARGS__)
