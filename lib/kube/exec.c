/* The channel protocol of pods/exec: the first byte of each message says which stream it is. */
#include "lib/kube/exec.h"

#include <string.h>
#include <sys/param.h>

#include "lib/base/clock.h"
#include "lib/base/text.h"

#define PROTOCOL_WITH_CLOSE "v5.channel.k8s.io"
#define PROTOCOL_WITHOUT_CLOSE "v4.channel.k8s.io"

enum { MAX_STREAM = 4 << 20, INPUT_CHUNK = 16 << 10 };

struct exec_result exec_result_new(struct arena *arena)
{
    return (struct exec_result){.output = buffer_new(arena, MAX_STREAM),
                                .errors = buffer_new(arena, MAX_STREAM),
                                .status = buffer_new(arena, MAX_STREAM)};
}

void exec_result_add(struct exec_result *result, enum exec_channel channel, const void *bytes,
                     size_t length)
{
    struct buffer *streams[] = {[EXEC_OUTPUT] = result->output,
                                [EXEC_ERRORS] = result->errors,
                                [EXEC_STATUS] = result->status};

    if (channel >= COUNT_OF(streams) || !streams[channel])
        return;
    size_t room = streams[channel]->limit - streams[channel]->length;
    buffer_append(streams[channel], bytes, MIN(length, room));
    result->output_cut |= channel == EXEC_OUTPUT && length > room;
    result->errors_cut |= channel == EXEC_ERRORS && length > room;
}

bool exec_receive(void *result, const unsigned char *message, size_t length, struct error *error)
{
    if (length > 0)
        exec_result_add(result, *message, message + 1, length - 1);
    return true;
}

bool exec_conclude(struct exec_result *result, struct error *error)
{
    SCOPED_ARENA(arena);
    json_object *status =
        json_parse(arena, buffer_text(result->status), result->status->length, error);
    json_object *cause = json_find(json_at(status, "details.causes"), "reason", "ExitCode");
    long code = 0;

    if (!status)
        return fail(error, "the connection ended before the command did; its outcome is unknown");
    if (!text_equal(json_text(status, "status"), "Success") &&
        !(text_to_integer(json_text(cause, "message"), &code) && code > 0 && code <= 255))
        return fail(error, "%s", text_or(json_text(status, "message"), "it gave no exit code"));
    result->exit_code = (int)code;
    return true;
}

static const char *path_of(struct arena *arena, const struct exec_request *request)
{
    const char *path = text_format(
        arena, "/api/v1/namespaces/%s/pods/%s/exec?container=%s&stdout=true&stderr=true%s",
        text_for_url(arena, request->namespace), text_for_url(arena, request->pod),
        text_for_url(arena, request->container), request->input ? "&stdin=true" : "");
    json_object *parts = json_build(arena, "[%s]", path);

    json_each (argument, request->command)
        json_append(parts, json_string(arena, text_for_url(arena, json_spelling(argument, ""))));
    return json_join(arena, parts, "&command=");
}

struct websocket *exec_connect(struct arena *arena, struct kube *kube,
                               const struct exec_request *request, struct error *error)
{
    return websocket_open(arena, kube, path_of(arena, request),
                          TEXTS(PROTOCOL_WITH_CLOSE, PROTOCOL_WITHOUT_CLOSE),
                          clock_steady() + request->timeout, error);
}

bool exec_queue_input(struct websocket *socket, const char *input, size_t left, struct error *error)
{
    unsigned char message[1 + INPUT_CHUNK] = {EXEC_INPUT};

    for (size_t length; left > 0; left -= length, input += length) {
        length = MIN(left, INPUT_CHUNK);
        memcpy(message + 1, input, length);
        if (!websocket_queue(socket, message, 1 + length, error))
            return false;
    }
    return true;
}

bool exec_can_end_input(const struct websocket *socket)
{
    return text_equal(websocket_protocol(socket), PROTOCOL_WITH_CLOSE);
}

bool exec_queue_end_of_input(struct websocket *socket, struct error *error)
{
    static const unsigned char close_input[] = {EXEC_CLOSE, EXEC_INPUT};
    return websocket_queue(socket, close_input, sizeof close_input, error);
}

static bool converse(struct websocket *socket, const char *input, struct exec_result *result,
                     struct error *error)
{
    if (input && !exec_queue_input(socket, input, strlen(input), error))
        return false;
    if (input && exec_can_end_input(socket) && !exec_queue_end_of_input(socket, error))
        return false;
    while (!websocket_is_over(socket))
        if (!websocket_step(socket, exec_receive, result, error))
            return false;
    return exec_conclude(result, error);
}

bool exec_run(struct arena *arena, struct kube *kube, const struct exec_request *request,
              struct exec_result *result_r, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct websocket *socket = exec_connect(scratch, kube, request, error);

    *result_r = exec_result_new(arena);
    return (socket && converse(socket, request->input, result_r, error)) ||
           fail_within(error, "exec in pod %s/%s", request->namespace, request->pod);
}
