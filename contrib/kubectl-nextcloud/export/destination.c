/* Writing to FILE.part and renaming it, or to a pipe without blocking for long. */
#include "contrib/kubectl-nextcloud/export/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "contrib/kubectl-nextcloud/screen.h"
#include "lib/base/text.h"

enum { BEAT_MILLISECONDS = 200 };

struct destination {
    const char *name;
    const char *unfinished; /* the file's name meanwhile; NULL for standard output */
    int descriptor;
    bool may_block;
    struct exec_pulse pulse;
};

static bool cannot_write(const struct destination *destination, struct error *error)
{
    return fail(error, "cannot write %s: %s", destination->name, strerror(errno));
}

static void discard(void *resource)
{
    const struct destination *destination = resource;

    if (destination->unfinished)
        (void)unlink(destination->unfinished); /* the next run replaces it */
}

static bool check_absent(const char *path, struct error *error)
{
    struct stat status;
    return lstat(path, &status) != 0 ||
           fail(error, "%s exists already; remove it, or name another file", path);
}

/* A run locks its unfinished file, so one that is not locked is what a killed run has left. */
static bool create(struct arena *arena, struct destination *destination, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *path = text_format(arena, "%s.part", destination->name);
    int leftover = arena_keep_descriptor(scratch, open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC));

    if (leftover >= 0 && flock(leftover, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, "another export is writing %s", path);
    if (unlink(path) != 0 && errno != ENOENT)
        return cannot_write(destination, error);
    destination->descriptor = arena_keep_descriptor(
        arena, open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (destination->descriptor < 0)
        return cannot_write(destination, error);
    (void)flock(destination->descriptor, LOCK_EX | LOCK_NB); /* some file systems have no locks */
    destination->unfinished = path;
    arena_keep(arena, destination, discard);
    return true;
}

static bool use_output(struct destination *destination, struct error *error)
{
    struct stat status;

    destination->name = "the output";
    if (isatty(STDOUT_FILENO))
        return fail(error, "an archive is not for a terminal; name a file, or redirect the output");
    if (fstat(STDOUT_FILENO, &status) != 0)
        return cannot_write(destination, error);
    destination->may_block = !S_ISREG(status.st_mode);
    return true;
}

struct destination *destination_open(struct arena *arena, const char *path, struct exec_pulse pulse,
                                     struct error *error)
{
    struct destination *destination = arena_alloc(arena, sizeof *destination);

    *destination = (struct destination){.name = path, .descriptor = STDOUT_FILENO, .pulse = pulse};
    if (text_equal(path, "-"))
        return use_output(destination, error) ? destination : NULL;
    return check_absent(path, error) && create(arena, destination, error) ? destination : NULL;
}

bool destination_check_room(const struct destination *destination, long bytes, struct error *error)
{
    SCOPED_ARENA(arena);
    struct statvfs disk;

    if (!destination->unfinished || fstatvfs(destination->descriptor, &disk) != 0 ||
        disk.f_blocks == 0)
        return true;
    long room = (long)(disk.f_bavail * disk.f_frsize);
    return room >= bytes ||
           fail(error, "%s needs %s, and its disk has %s free; name another place",
                destination->name, screen_size(arena, bytes), screen_size(arena, room));
}

/* A pipe that polls as writable takes PIPE_BUF bytes without blocking. */
bool destination_write(struct destination *destination, const char *bytes, size_t length,
                       struct error *error)
{
    while (length > 0) {
        struct pollfd output = {destination->descriptor, POLLOUT, 0};
        if (destination->may_block && !destination->pulse.beat(destination->pulse.context, error))
            return false;
        if (destination->may_block && poll(&output, 1, BEAT_MILLISECONDS) <= 0)
            continue;
        ssize_t written =
            write(output.fd, bytes, destination->may_block ? MIN(length, PIPE_BUF) : length);
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            return cannot_write(destination, error);
        bytes += MAX(written, 0);
        length -= (size_t)MAX(written, 0);
    }
    return true;
}

bool destination_finish(struct destination *destination, struct error *error)
{
    const char *unfinished = destination->unfinished;

    if (!unfinished)
        return true;
    if (fsync(destination->descriptor) != 0)
        return cannot_write(destination, error);
    destination->unfinished = NULL; /* hours of work are not thrown away over a name */
    if (!check_absent(destination->name, error) ||
        (rename(unfinished, destination->name) != 0 && !cannot_write(destination, error)))
        return fail_within(error, "the whole archive is in %s", unfinished);
    return true;
}
