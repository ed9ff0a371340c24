/* Filling in errors. */
#include "lib/base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "lib/base/text.h"

void error_set(struct error *error, enum reason reason, const char *format, ...)
{
    /* Built apart, because the arguments may point into the old text. */
    struct error made = {.reason = reason};
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    text_make_one_line(made.text);
    *error = made;
}

void error_add_context(struct error *error, const char *format, ...)
{
    int http_status = error->http_status;
    char context[sizeof error->text];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, error->reason, "%s: %s", context, error->text);
    error->http_status = http_status;
}
