/*
 * pods/exec for commands that move much data, or run for long. Memory is bounded: a write waits
 * for the command to read, and the command waits for our reads. There is no deadline.
 */
#pragma once

#include "lib/kube/exec.h"

struct exec_stream;

/* Called several times a second while a stream works or waits. False, with `error`, ends that. */
struct exec_pulse {
    bool (*beat)(void *context, struct error *error);
    void *context;
};

/*
 * The command gets a standard input if the request has `input`, which is sent first and may be "".
 * `timeout` is for connecting. The connection closes with the arena; the command may go on.
 */
struct exec_stream *exec_stream_open(struct arena *arena, struct kube *kube,
                                     const struct exec_request *request, struct exec_pulse pulse,
                                     struct error *error);

void exec_stream_set_pulse(struct exec_stream *stream, struct exec_pulse pulse);

/* Sends at once. If the command has ended, the error is that of exec_stream_finish(). */
bool exec_stream_write(struct exec_stream *stream, const void *bytes, size_t length,
                       struct error *error);

bool exec_stream_close_input(struct exec_stream *stream, struct error *error);

/* The next piece of output, valid until the stream's next call. Its length is 0 at the end. */
bool exec_stream_read(struct exec_stream *stream, const void **bytes_r, size_t *length_r,
                      struct error *error);

/*
 * Closes the input, drops unread output, and waits for the end. Any exit code but 0 is a failure,
 * whose text is the end of what the command wrote to standard error.
 */
bool exec_stream_finish(struct exec_stream *stream, struct error *error);

/* -1 unless the command is known to have ended. */
int exec_stream_exit_code(const struct exec_stream *stream);

/* The last 16 KiB of standard error so far. */
const char *exec_stream_errors(const struct exec_stream *stream);
