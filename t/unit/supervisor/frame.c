/* Frames between the supervisor and a worker. */
#include "t/unit/harness.h"

#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

#include "ipc/frame.h"

TEST(a_torn_frame_waits_for_its_last_byte)
{
    struct buffer *wire = buffer_new(arena, 100), *in = buffer_new(arena, 100);
    struct message message = {0};

    expect(frame_encode(wire, MESSAGE_JOB, "{\"a\":1}", error));
    for (size_t i = 0; i < wire->length; i++) {
        expect_json(message.body, NULL);
        buffer_append(in, wire->bytes + i, 1);
        expect(frame_decode(arena, in, &message, error));
    }
    expect_json(message.body, "{a: 1}");
    expect_number(message.type, MESSAGE_JOB);
    expect_number(in->length, 0);
}

TEST(bad_frames_fail_without_waiting_for_more)
{
    static const struct {
        struct {
            uint16_t version, type;
            uint32_t length;
        } header;
        const char *cause;
    } rows[] = {
        {{IPC_VERSION + 1, MESSAGE_JOB, 100}, "from one build"},
        {{IPC_VERSION, MESSAGE_TYPE_COUNT, 100}, "cannot be"},
        {{IPC_VERSION, MESSAGE_JOB, IPC_MAX_PAYLOAD + 1}, "cannot be"},
        {{IPC_VERSION, MESSAGE_JOB, UINT32_MAX}, "cannot be"},
        {{IPC_VERSION, MESSAGE_JOB, 0}, "not a JSON object"},
    };

    array_each (row, rows) {
        struct buffer *in = buffer_new(arena, 100);
        struct message message;
        buffer_append(in, &row->header, sizeof row->header);
        expect(!frame_decode(arena, in, &message, error));
        expect_mention(error->text, row->cause);
    }
}

TEST(an_oversized_message_is_not_sent)
{
    struct buffer *out = buffer_new(arena, IPC_BUFFER_LIMIT);
    char *payload = memset(arena_alloc(arena, IPC_MAX_PAYLOAD + 2), ' ', IPC_MAX_PAYLOAD + 1);

    expect(!frame_encode(out, MESSAGE_FOUND, payload, error));
    expect_number(out->length, 0);
}

TEST(two_frames_over_a_socket_that_then_closes)
{
    struct buffer *out = buffer_new(arena, 100), *in = buffer_new(arena, 100);
    struct message first, second;
    int ends[2] = {-1, -1};

    expect_number(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    int ours = arena_keep_descriptor(arena, ends[0]),
        theirs = arena_keep_descriptor(arena, ends[1]);
    expect(frame_read_some(theirs, in, error));
    expect(frame_encode(out, MESSAGE_READY, "{}", error));
    expect(frame_encode(out, MESSAGE_RESULT, "{\"n\":2}", error));
    expect(frame_write_some(ours, out, error) && frame_read_some(theirs, in, error));
    expect(frame_decode(arena, in, &first, error));
    expect(frame_decode(arena, in, &second, error));
    expect_json(first.body, "{}");
    expect_json(second.body, "{n: 2}");
    shutdown(ours, SHUT_RDWR);
    expect(!frame_read_some(theirs, in, error));
}
