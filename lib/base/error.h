/*
 * Errors. A function that can fail takes a `struct error` last, and returns false or NULL after
 * filling it. The text is one line that names the cause and, where there is one, the cure.
 *
 * A failure may pass if tried again. A refusal will not until somebody changes something; it
 * carries a reason, which ends up in a condition.
 */
#pragma once

#include <stdbool.h>

#include "lib/base/printf_like.h"
#include "lib/base/reason.h"

/* A refusal that lists all its causes needs this much. */
enum { ERROR_TEXT_SIZE = 4096 };

struct error {
    enum reason reason; /* of a refusal; NO_REASON for a failure */
    int http_status;    /* the API server's answer, if that was the cause */
    char text[ERROR_TEXT_SIZE];
};

void error_set(struct error *error, enum reason reason, const char *format, ...) PRINTF_LIKE(3, 4);

/* Puts "CONTEXT: " in front of the text. */
void error_add_context(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_is_false(void)
{
    return false;
}

/* Each of these is false, so that it can be returned. */
#define fail(error, ...) (error_set(error, NO_REASON, __VA_ARGS__), error_is_false())
#define refuse(error, reason, ...) (error_set(error, reason, __VA_ARGS__), error_is_false())
#define fail_within(error, ...) (error_add_context(error, __VA_ARGS__), error_is_false())
