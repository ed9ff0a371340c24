/* The frames between supervisor and worker. */
#include "t/fuzz/harness.h"

#include <sys/param.h>

#include "ipc/frame.h"
#include "supervisor/cache.h"

static void check_message(struct arena *arena, const struct message *message, struct error *error)
{
    struct buffer *wire = buffer_new(arena, IPC_BUFFER_LIMIT);
    const char *payload = json_print(arena, message->body);
    struct message again;

    require(message->type < MESSAGE_TYPE_COUNT);
    require(frame_encode(wire, message->type, payload, error));
    require(frame_decode(arena, wire, &again, error) && wire->length == 0);
    require(again.type == message->type && text_equal(json_print(arena, again.body), payload));

    struct cache *cache = cache_new();
    cache_replace(arena, cache, KIND_POOL, "a", json_build(arena, "{metadata: {name: 'a'}}"));
    const char *found = cache_answer(arena, cache, message->body);
    require(!found || json_at(json_parse(arena, found, strlen(found), error), "objects"));
    cache_free(cache);
}

/* Each message's type and text, and at the end whether the stream broke. */
static json_object *receive(struct arena *arena, const char *bytes, size_t length, size_t piece,
                            struct error *error)
{
    struct buffer *in = buffer_new(arena, IPC_BUFFER_LIMIT);
    json_object *heard = json_build(arena, "[]");
    struct message message;
    bool sound = true;

    for (size_t at = 0; sound && at < length; at += piece) {
        buffer_append(in, bytes + at, MIN(piece, length - at));
        while ((sound = frame_decode(arena, in, &message, error)) && message.body) {
            check_message(arena, &message, error);
            json_append(heard, json_build(arena, "[%d, %s]", message.type,
                                          json_print(arena, message.body)));
        }
    }
    require(sound || is_presentable(error));
    json_append(heard, json_boolean(arena, sound));
    return heard;
}

FUZZ(frames)
{
    require(json_equal(receive(arena, text, length, length, error),
                       receive(arena, text, length, piece_size(length), error)));
}
