/* gzip goes through zlib, because libarchive does not compare its checksum. */
#include "contrib/kubectl-nextcloud/import/local_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "contrib/kubectl-nextcloud/follow.h"

enum { PIECE = 64 << 10 };

struct local_file {
    const char *path;
    int descriptor;
    gzFile unpacker;
    char piece[PIECE];
};

static bool fail_to_read(const struct local_file *file, struct error *error)
{
    return fail(error, "cannot read %s: %s", file->path, strerror(errno));
}

static void close_unpacker(void *unpacker)
{
    (void)gzclose(unpacker); /* it was only read */
}

static bool open_file(struct arena *arena, struct local_file *file, bool unpacks,
                      struct stat *about_r, struct error *error)
{
    /* A named pipe would keep a blocking open() waiting. */
    file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0)
        return fail_to_read(file, error);
    if (unpacks)
        file->unpacker =
            arena_keep(arena, memory_checked(gzdopen(file->descriptor, "r")), close_unpacker);
    else
        arena_keep_descriptor(arena, file->descriptor);
    if (fstat(file->descriptor, about_r) != 0)
        return fail_to_read(file, error);
    return S_ISREG(about_r->st_mode) ||
           fail(error, "%s is no regular file; give one, since it is read twice", file->path);
}

struct local_file *local_file_open(struct arena *arena, const char *path, bool unpacks,
                                   struct stat *about_r, struct error *error)
{
    struct local_file *file = arena_alloc(arena, sizeof *file);

    file->path = path;
    return open_file(arena, file, unpacks, about_r, error) ? file : NULL;
}

bool local_file_read(struct local_file *file, const void **bytes_r, size_t *length_r,
                     struct error *error)
{
    ssize_t length = file->unpacker ? gzread(file->unpacker, file->piece, PIECE)
                                    : read(file->descriptor, file->piece, PIECE);
    int code = length < 0 ? Z_ERRNO : Z_OK;

    *bytes_r = file->piece;
    *length_r = length > 0 ? (size_t)length : 0;
    if (follow_is_stopped())
        return fail(error, "interrupted");
    if (file->unpacker && length <= 0)
        (void)gzerror(file->unpacker, &code);
    if (code == Z_ERRNO)
        return fail_to_read(file, error);
    return code == Z_OK || fail(error, "%s is %s, as gzip finds; copy it again", file->path,
                                code == Z_BUF_ERROR ? "cut" : "damaged");
}

bool local_file_pour(struct local_file *file,
                     bool (*write)(void *context, const void *bytes, size_t length,
                                   struct error *error),
                     void *context, struct error *error)
{
    const void *bytes;
    size_t length;

    while (local_file_read(file, &bytes, &length, error)) {
        if (!length)
            return true;
        if (!write(context, bytes, length, error))
            return false;
    }
    return false;
}
