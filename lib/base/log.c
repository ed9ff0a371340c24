/* The log. */
#include "lib/base/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "lib/base/text.h"

const char *const log_level_names[] = {"debug", "info", "warning", "error", NULL};

static enum log_level threshold = LOG_LEVEL_INFO;
static const char *current_subject;

void log_set_level(const char *name)
{
    for (enum log_level level = 0; log_level_names[level]; level++)
        if (text_equal(name, log_level_names[level]))
            threshold = level;
}

void log_set_subject(const char *subject)
{
    current_subject = subject;
}

void log_line(enum log_level level, const char *format, ...)
{
    char message[2048], stamp[32] = "";
    struct timespec now = {0};
    struct tm parts;
    va_list arguments;

    if (level < threshold)
        return;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_make_one_line(message);
    if (clock_gettime(CLOCK_REALTIME, &now) == 0 && gmtime_r(&now.tv_sec, &parts))
        (void)strftime(stamp, sizeof stamp, "%FT%T", &parts);

    /* One call makes one write, so the lines of several processes do not mix. */
    (void)fprintf(stderr, "%s.%03ldZ %s %s: %s%s%s\n", stamp, now.tv_nsec / 1000000,
                  log_level_names[level], program_invocation_short_name,
                  text_or(current_subject, ""), current_subject ? ": " : "", message);
}
