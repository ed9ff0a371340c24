/* Strings. Predicates take NULL, and are false for it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lib/base/arena.h"
#include "lib/base/printf_like.h"

/* A list of strings that ends in NULL. */
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

char *text_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((returns_nonnull));
char *text_copy(struct arena *arena, const char *text, size_t length);
char *text_trim(struct arena *arena, const char *text);
char *text_lower(struct arena *arena, const char *text);

/* Escapes text so that it stays one segment or one value in a URL. */
const char *text_for_url(struct arena *arena, const char *text);

/* False if either is NULL: an absent token must not match an absent token. */
bool text_equal(const char *one, const char *other);
bool text_starts_with(const char *text, const char *prefix);
bool text_is_among(const char *text, const char *const *list);

/* Of a list such as TEXTS() makes, which may be NULL. */
size_t text_count(const char *const *list);

/* `pattern` is a POSIX extended expression, and a literal of ours. */
bool text_matches(const char *text, const char *pattern);

/* Reads a decimal integer that fills the whole text. */
bool text_to_integer(const char *text, long *integer_r);

/* The fewest single-character edits that turn one into the other, ignoring case. */
size_t text_distance(const char *one, const char *other);

/* Steps over one character of UTF-8 and returns its code, or over one broken byte and returns -1.
 */
long text_next_character(const char **text);

/* At most `limit` bytes of the text, without cutting through a character. */
char *text_shorten(struct arena *arena, const char *text, size_t limit);

/* Collapses blanks and control characters to one space, and replaces what is not UTF-8 by '?'. */
void text_make_one_line(char *text);

/* Replaces by '?' what is not UTF-8, and control characters but for tabs and line ends.
 * A NUL must follow the bytes. */
void text_make_printable(char *bytes, size_t length);

static inline const char *text_or(const char *text, const char *fallback)
{
    return text ? text : fallback;
}
