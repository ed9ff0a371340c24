/*
 * The stream that the scripts in conf/export send. Each entry is a line "TYPE SIZE MTIME PATH",
 * with the path in base64, and then SIZE bytes. The last line is "end". TYPE is file, folder or
 * database; `lost` and `special` stand for a file that is not sent.
 *
 * A tenant may run PHP in that pod, so nothing in the stream is trusted.
 */
#pragma once

#include "contrib/kubectl-nextcloud/export/entry.h"
#include "lib/base/buffer.h"

enum omission { OMISSION_LOST, OMISSION_SPECIAL };

struct frames {
    struct entry_sink sink;
    bool (*omit)(void *context, enum omission why, const char *path, struct error *error);
    void *context;

    struct buffer *line;
    size_t left; /* of the present entry */
    bool has_ended;
};

/* `frames` has its first three members set, and the others zero. Pieces may be of any size. */
bool frames_feed(struct arena *arena, struct frames *frames, const char *bytes, size_t length,
                 struct error *error);
