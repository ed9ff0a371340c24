/* Reading a file on this machine piece by piece. It closes with the arena. Errors name the path. */
#pragma once

#include <sys/stat.h>

#include "lib/base/arena.h"
#include "lib/base/error.h"

struct local_file;

/* Anything but a regular file is refused. With `unpacks`, what gzip has packed is unpacked. */
struct local_file *local_file_open(struct arena *arena, const char *path, bool unpacks,
                                   struct stat *about_r, struct error *error);

/* The next piece, valid until the next call. Its length is 0 at the end. Ctrl-C fails it. */
bool local_file_read(struct local_file *file, const void **bytes_r, size_t *length_r,
                     struct error *error);

/* Hands all that is left to `write`. */
bool local_file_pour(struct local_file *file,
                     bool (*write)(void *context, const void *bytes, size_t length,
                                   struct error *error),
                     void *context, struct error *error);
