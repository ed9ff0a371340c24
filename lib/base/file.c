/* Reading files, and files in memory. */
#include "lib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/buffer.h"
#include "lib/base/text.h"

enum { MAX_FILE_SIZE = 16 << 20 };

/* Stops at the end of the file or when the buffer is full. */
static bool read_into(struct buffer *buffer, int descriptor)
{
    char chunk[16384];
    ssize_t length;

    while ((length = read(descriptor, chunk, MIN(sizeof chunk, buffer->limit - buffer->length))) >
           0)
        buffer_append(buffer, chunk, (size_t)length);
    return length == 0;
}

const char *file_read(struct arena *arena, const char *path, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct buffer *content = buffer_new(arena, MAX_FILE_SIZE);
    int descriptor = arena_keep_descriptor(scratch, open(path, O_RDONLY | O_CLOEXEC));

    if (descriptor < 0 || !read_into(content, descriptor))
        error_set(error, NO_REASON, "cannot read %s: %s; check the path and its permissions", path,
                  strerror(errno));
    else if (content->length == content->limit)
        error_set(error, NO_REASON, "%s is larger than 16 MiB; check the path", path);
    else if (strlen(buffer_text(content)) != content->length)
        error_set(error, NO_REASON, "%s holds a NUL byte; save it as UTF-8 text", path);
    else
        return buffer_text(content);
    return NULL;
}

int file_in_memory(struct arena *arena, const char *content, struct error *error)
{
    int descriptor = arena_keep_descriptor(arena, memfd_create("private", MFD_CLOEXEC));
    size_t length = strlen(content);

    if (descriptor >= 0 && pwrite(descriptor, content, length, 0) == (ssize_t)length)
        return descriptor;
    error_set(error, NO_REASON, "cannot make a file in memory: %s", strerror(errno));
    return -1;
}

const char *file_read_back(struct arena *arena, int descriptor, size_t limit, struct error *error)
{
    struct buffer *content = buffer_new(arena, limit);

    if (lseek(descriptor, 0, SEEK_SET) == 0 && read_into(content, descriptor))
        return buffer_text(content);
    error_set(error, NO_REASON, "cannot read a file in memory: %s", strerror(errno));
    return NULL;
}
