/* Streams to a command in a container, tied to the session's login and pulse. */
#include "contrib/kubectl-nextcloud/pods/container.h"

#include "contrib/kubectl-nextcloud/follow.h"

enum { MAX_OUTPUT = 64 << 20 };

bool container_pulse(void *session, struct error *error)
{
    const struct exec_pulse *pulse = &((struct session *)session)->pulse;

    if (follow_is_stopped())
        return fail(error, "interrupted");
    return !pulse->beat || pulse->beat(pulse->context, error);
}

struct exec_stream *container_open(struct arena *arena, const struct container *container,
                                   json_object *command, const char *input)
{
    struct session *session = container->session;
    const struct exec_pulse pulse = {container_pulse, session};
    const struct exec_request request = {.namespace = container->pod.namespace,
                                         .pod = container->pod.name,
                                         .container = container->name,
                                         .command = command,
                                         .input = input,
                                         .timeout = session->kube.timeout};
    struct exec_stream *stream =
        exec_stream_open(arena, &session->kube, &request, pulse, &session->error);

    /* An ordinary request renews a login that has run out. */
    if (!stream && session->error.http_status == HTTP_UNAUTHORIZED &&
        session_get(session, KIND_POD, container->pod))
        stream = exec_stream_open(arena, &session->kube, &request, pulse, &session->error);
    return stream;
}

static bool collect(struct exec_stream *stream, struct buffer *output, struct error *error)
{
    const void *bytes;
    size_t length;

    while (exec_stream_read(stream, &bytes, &length, error)) {
        if (length == 0)
            return true;
        if (!buffer_append(output, bytes, length))
            return fail(error, "a command in a pod wrote more than %d MiB", MAX_OUTPUT >> 20);
    }
    return false;
}

const char *container_run(struct arena *arena, const struct container *container,
                          json_object *command, const char *input)
{
    SCOPED_ARENA(connection);
    struct error *error = &container->session->error;
    struct buffer *output = buffer_new(arena, MAX_OUTPUT);
    struct exec_stream *stream = container_open(connection, container, command, input);

    return stream && exec_stream_close_input(stream, error) && collect(stream, output, error) &&
                   exec_stream_finish(stream, error)
               ? buffer_text(output)
               : NULL;
}
