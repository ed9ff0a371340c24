/* The log. It allocates nothing, because it must also be able to say that memory has run out. */
#include "lib/base/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "lib/base/text.h"

/* A line is one write of at most PIPE_BUF, so the lines of several processes do not mix. */
enum { MESSAGE_SIZE = 2048, ESCAPED_MESSAGE_SIZE = 3072, ESCAPED_OBJECT_SIZE = 512 };

const char *const log_level_names[] = {"debug", "info", "warning", "error", NULL};

static enum log_level threshold = LOG_LEVEL_INFO;
static bool as_json;
static const char *current_job, *current_object;

void log_configure(const char *level_name, const char *format_name)
{
    for (enum log_level level = 0; log_level_names[level]; level++)
        if (text_equal(level_name, log_level_names[level]))
            threshold = level;
    as_json = text_equal(format_name, "json");
}

void log_set_subject(const char *job, const char *object)
{
    current_job = job;
    current_object = text_or(object, "");
}

/* As much of `text` as fits, to stand within the quotes of a JSON string. */
static const char *escape(char *room, size_t size, const char *text)
{
    size_t length = 0;

    for (; *text && length + 2 < size; text++) {
        if (*text == '"' || *text == '\\')
            room[length++] = '\\';
        room[length++] = *text;
    }
    room[length] = '\0';
    text_make_one_line(room);
    return room;
}

static void write_json(const char *stamp, const char *level, const char *message)
{
    char room[ESCAPED_MESSAGE_SIZE], object[ESCAPED_OBJECT_SIZE];
    char subject[ESCAPED_OBJECT_SIZE + 64] = "";

    if (current_job)
        (void)snprintf(subject, sizeof subject, "\"job\":\"%s\",\"object\":\"%s\",", current_job,
                       escape(object, sizeof object, current_object));
    (void)fprintf(
        stderr, "{\"time\":\"%s\",\"level\":\"%s\",\"program\":\"%s\",%s\"message\":\"%s\"}\n",
        stamp, level, program_invocation_short_name, subject, escape(room, sizeof room, message));
}

static void write_text(const char *stamp, const char *level, const char *message)
{
    if (current_job)
        (void)fprintf(stderr, "%s %s %s: %s %s: %s\n", stamp, level, program_invocation_short_name,
                      current_job, current_object, message);
    else
        (void)fprintf(stderr, "%s %s %s: %s\n", stamp, level, program_invocation_short_name,
                      message);
}

void log_line(enum log_level level, const char *format, ...)
{
    char message[MESSAGE_SIZE], seconds[32] = "", stamp[64];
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
        (void)strftime(seconds, sizeof seconds, "%FT%T", &parts);
    (void)snprintf(stamp, sizeof stamp, "%s.%03ldZ", seconds, now.tv_nsec / 1000000);
    (as_json ? write_json : write_text)(stamp, log_level_names[level], message);
}
