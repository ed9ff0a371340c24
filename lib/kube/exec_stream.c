/* A command's streams, moved a piece at a time. Whoever waits on one also serves the others. */
#include "lib/kube/exec_stream.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/text.h"

enum { MAX_PIECE = 256 << 10, KEPT_ERRORS = 16 << 10, QUOTED_ERRORS = 600 };

struct exec_stream {
    struct websocket *socket;
    struct exec_pulse pulse;
    struct exec_result result;
    const char *name;
    size_t handed_out; /* of the output, by the last read */
    bool input_is_open;
};

static void keep_end(struct buffer *buffer, size_t length)
{
    if (buffer->length > length)
        buffer_drop_front(buffer, buffer->length - length);
}

static bool step(struct exec_stream *stream, struct error *error)
{
    if (stream->pulse.beat && !stream->pulse.beat(stream->pulse.context, error))
        return false;
    if (!websocket_step(stream->socket, exec_receive, &stream->result, error))
        return fail_within(error, "%s", stream->name);
    keep_end(stream->result.errors, KEPT_ERRORS);
    return !stream->result.output_cut ||
           fail(error, "%s: it writes much, and reads nothing", stream->name);
}

struct exec_stream *exec_stream_open(struct arena *arena, struct kube *kube,
                                     const struct exec_request *request, struct exec_pulse pulse,
                                     struct error *error)
{
    struct exec_stream *stream = arena_alloc(arena, sizeof *stream);

    *stream = (struct exec_stream){
        .socket = exec_connect(arena, kube, request, error),
        .pulse = pulse,
        .result = exec_result_new(arena),
        .name = text_format(arena, "exec in pod %s/%s", request->namespace, request->pod),
        .input_is_open = request->input};
    stream->result.exit_code = -1;
    if (!stream->socket) {
        error_add_context(error, "%s", stream->name);
        return NULL;
    }
    websocket_set_deadline(stream->socket, INFINITY);
    return !request->input ||
                   exec_stream_write(stream, request->input, strlen(request->input), error)
               ? stream
               : NULL;
}

void exec_stream_set_pulse(struct exec_stream *stream, struct exec_pulse pulse)
{
    stream->pulse = pulse;
}

static bool conclude(struct exec_stream *stream, struct error *error)
{
    SCOPED_ARENA(scratch);
    const struct buffer *errors = stream->result.errors;

    if (!exec_conclude(&stream->result, error))
        return fail_within(error, "%s", stream->name);
    if (stream->result.exit_code == 0)
        return true;
    const char *last_words = text_trim(scratch, buffer_text(errors) + errors->length -
                                                    MIN(errors->length, QUOTED_ERRORS));
    return *last_words
               ? fail(error, "%s", last_words)
               : fail(error, "%s: it ended with code %d", stream->name, stream->result.exit_code);
}

static bool flush(struct exec_stream *stream, struct error *error)
{
    while (!websocket_is_over(stream->socket) && websocket_backlog(stream->socket) > 0)
        if (!step(stream, error))
            return false;
    return true;
}

bool exec_stream_write(struct exec_stream *stream, const void *bytes, size_t length,
                       struct error *error)
{
    for (size_t done = 0, piece; done < length; done += piece) {
        piece = MIN(length - done, MAX_PIECE);
        if (websocket_is_over(stream->socket))
            return conclude(stream, error) &&
                   fail(error, "%s: it ended before its input did", stream->name);
        if (!exec_queue_input(stream->socket, (const char *)bytes + done, piece, error) ||
            !flush(stream, error))
            return false;
    }
    return true;
}

bool exec_stream_close_input(struct exec_stream *stream, struct error *error)
{
    if (!stream->input_is_open || websocket_is_over(stream->socket))
        return true;
    stream->input_is_open = false;
    if (!exec_can_end_input(stream->socket))
        return fail(error,
                    "%s: this API server cannot end a command's input; that takes "
                    "Kubernetes 1.30",
                    stream->name);
    return exec_queue_end_of_input(stream->socket, error) && flush(stream, error);
}

bool exec_stream_read(struct exec_stream *stream, const void **bytes_r, size_t *length_r,
                      struct error *error)
{
    struct buffer *output = stream->result.output;

    buffer_drop_front(output, stream->handed_out);
    stream->handed_out = 0;
    while (output->length == 0 && !websocket_is_over(stream->socket))
        if (!step(stream, error))
            return false;
    *bytes_r = buffer_text(output);
    *length_r = stream->handed_out = output->length;
    return true;
}

bool exec_stream_finish(struct exec_stream *stream, struct error *error)
{
    const void *dropped;
    size_t length = 1;

    if (!exec_stream_close_input(stream, error))
        return false;
    while (length > 0)
        if (!exec_stream_read(stream, &dropped, &length, error))
            return false;
    return conclude(stream, error);
}

int exec_stream_exit_code(const struct exec_stream *stream)
{
    return stream->result.exit_code;
}

const char *exec_stream_errors(const struct exec_stream *stream)
{
    return buffer_text(stream->result.errors);
}
