/*
 * The framing between the supervisor and a worker: a fixed header, then a JSON object. A frame of
 * another version or past the size limit is an error, after which the stream is of no more use.
 */
#pragma once

#include "ipc/messages.h"
#include "lib/base/buffer.h"

enum { IPC_VERSION = 1, IPC_MAX_PAYLOAD = 32 << 20, IPC_BUFFER_LIMIT = 2 * IPC_MAX_PAYLOAD };

struct message {
    enum message_type type;
    json_object *body;
};

/* Appends a frame to `out`. */
bool frame_encode(struct buffer *out, enum message_type type, const char *payload,
                  struct error *error);

/* Takes the first frame off `in`. If it is not whole yet, succeeds with a NULL body. */
bool frame_decode(struct arena *arena, struct buffer *in, struct message *message_r,
                  struct error *error);

/* One read or write each. A socket that would block is no failure; one that has closed is. */
bool frame_read_some(int socket, struct buffer *in, struct error *error);
bool frame_write_some(int socket, struct buffer *out, struct error *error);
