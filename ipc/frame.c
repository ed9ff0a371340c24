/* Frames. Both ends are on one machine, so the header is in its byte order. */
#include "ipc/frame.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

struct header {
    uint16_t version, type;
    uint32_t length;
};

bool frame_encode(struct buffer *out, enum message_type type, const char *payload,
                  struct error *error)
{
    size_t length = strlen(payload);
    const struct header header = {IPC_VERSION, (uint16_t)type, (uint32_t)length};

    return (length <= IPC_MAX_PAYLOAD && buffer_append(out, &header, sizeof header) &&
            buffer_append(out, payload, length)) ||
           fail(error, "a message of %zu bytes is too large to send", length);
}

bool frame_decode(struct arena *arena, struct buffer *in, struct message *message_r,
                  struct error *error)
{
    struct header header;

    *message_r = (struct message){0};
    if (in->length < sizeof header)
        return true;
    memcpy(&header, in->bytes, sizeof header);
    if (header.version != IPC_VERSION)
        return fail(error,
                    "the other side speaks protocol %u, not %d; install the operator and its "
                    "workers from one build",
                    header.version, IPC_VERSION);
    if (header.type >= MESSAGE_TYPE_COUNT || header.length > IPC_MAX_PAYLOAD)
        return fail(error, "a frame has type %u and length %u, which cannot be", header.type,
                    header.length);
    if (in->length < sizeof header + header.length)
        return true;
    message_r->type = header.type;
    message_r->body = json_parse(arena, in->bytes + sizeof header, header.length, error);
    buffer_drop_front(in, sizeof header + header.length);
    return message_r->body;
}

bool frame_read_some(int socket, struct buffer *in, struct error *error)
{
    char chunk[65536];
    ssize_t length = recv(socket, chunk, sizeof chunk, 0);

    if (length < 0)
        return errno == EAGAIN || errno == EINTR || fail(error, "cannot read: %s", strerror(errno));
    if (length == 0)
        return fail(error, "the other side has closed the socket");
    return buffer_append(in, chunk, (size_t)length) || fail(error, "too much was sent at once");
}

bool frame_write_some(int socket, struct buffer *out, struct error *error)
{
    ssize_t length = send(socket, out->bytes, out->length, MSG_NOSIGNAL);

    if (length < 0)
        return errno == EAGAIN || errno == EINTR ||
               fail(error, "cannot write: %s", strerror(errno));
    buffer_drop_front(out, (size_t)length);
    return true;
}
