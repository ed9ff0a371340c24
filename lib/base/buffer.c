/* Bounded byte buffers. */
#include "lib/base/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void release(void *buffer)
{
    buffer_clear(buffer);
}

struct buffer *buffer_new(struct arena *arena, size_t limit)
{
    struct buffer *buffer = arena_alloc(arena, sizeof *buffer);
    buffer->limit = limit;
    return arena_keep(arena, buffer, release);
}

bool buffer_append(struct buffer *buffer, const void *bytes, size_t length)
{
    if (length > buffer->limit - buffer->length)
        return false;
    size_t needed = buffer->length + length + 1;
    if (needed > buffer->capacity) {
        buffer->capacity = MAX(needed, 2 * buffer->capacity);
        buffer->bytes = memory_resize(buffer->bytes, buffer->capacity, 1);
    }
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
    return true;
}

void buffer_drop_front(struct buffer *buffer, size_t length)
{
    if (length >= buffer->length) {
        buffer_clear(buffer);
        return;
    }
    buffer->length -= length;
    memmove(buffer->bytes, buffer->bytes + length, buffer->length + 1);
}

void buffer_clear(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){.limit = buffer->limit};
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}
