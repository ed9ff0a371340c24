/* Finding a reply's end in streams that arrive in pieces of any size. */
#include "lib/kube/exec_reply.h"

#include <stdint.h>
#include <string.h>

#include "lib/base/text.h"

enum { LONGEST_LAST_LINE = 48 };

struct exec_reply exec_reply_new(struct arena *arena, const char *end, struct exec_result *result)
{
    /* What is held back is passed on after each message, and the WebSocket limits those. */
    return (struct exec_reply){
        end, result, {buffer_new(arena, SIZE_MAX / 4)}, {buffer_new(arena, SIZE_MAX / 4)}};
}

static void pass_on(struct exec_reply *reply, struct exec_reply_stream *stream, size_t length)
{
    exec_result_add(reply->result, stream == &reply->output ? EXEC_OUTPUT : EXEC_ERRORS,
                    buffer_text(stream->held_back), length);
    buffer_drop_front(stream->held_back, length);
}

static bool look_for_end(struct exec_reply *reply, struct exec_reply_stream *stream,
                         struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *bytes = buffer_text(stream->held_back);
    size_t length = stream->held_back->length;
    const char *line = memmem(bytes, length, reply->end, strlen(reply->end));
    const char *newline = line ? memchr(line, '\n', length - (size_t)(line - bytes)) : NULL;
    long code;

    if (!newline) {
        pass_on(reply, stream, length > LONGEST_LAST_LINE ? length - LONGEST_LAST_LINE : 0);
        return true;
    }
    const char *rest = line + strlen(reply->end);
    if (!text_to_integer(text_trim(scratch, text_copy(scratch, rest, (size_t)(newline - rest))),
                         &code) ||
        code < 0 || code > 255)
        return fail(error, "its reply has no exit code");
    reply->result->exit_code = (int)code;
    stream->has_ended = true;
    pass_on(reply, stream, (size_t)(line - bytes));
    buffer_clear(stream->held_back);
    return true;
}

bool exec_reply_receive(void *context, const unsigned char *message, size_t length,
                        struct error *error)
{
    struct exec_reply *reply = context;

    if (length == 0 || (*message != EXEC_OUTPUT && *message != EXEC_ERRORS))
        return exec_receive(reply->result, message, length, error);
    struct exec_reply_stream *stream = *message == EXEC_OUTPUT ? &reply->output : &reply->errors;
    if (stream->has_ended)
        return true;
    return buffer_append(stream->held_back, message + 1, length - 1)
               ? look_for_end(reply, stream, error)
               : fail(error, "a piece of its reply is too long");
}

bool exec_reply_is_whole(const struct exec_reply *reply)
{
    return reply->output.has_ended && reply->errors.has_ended;
}

void exec_reply_flush(struct exec_reply *reply)
{
    pass_on(reply, &reply->output, reply->output.held_back->length);
    pass_on(reply, &reply->errors, reply->errors.held_back->length);
}
