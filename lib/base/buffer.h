/* A run of bytes that grows up to a limit. Its holder clears it, unless an arena made it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "lib/base/arena.h"

struct buffer {
    char *bytes; /* followed by a NUL; NULL until something is appended */
    size_t length, capacity, limit;
};

struct buffer *buffer_new(struct arena *arena, size_t limit);

/* Appends nothing and returns false if that would pass the limit. */
bool buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_drop_front(struct buffer *buffer, size_t length);
void buffer_clear(struct buffer *buffer);
const char *buffer_text(const struct buffer *buffer) __attribute__((returns_nonnull));
