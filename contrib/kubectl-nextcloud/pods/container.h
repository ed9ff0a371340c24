/*
 * Commands in a container, run with the caller's login. Errors go to the session. Once
 * follow_catch_signals() was called, Ctrl-C fails them, and follow_is_stopped() says so.
 */
#pragma once

#include "contrib/kubectl-nextcloud/session.h"

struct container {
    struct session *session;
    struct address pod;
    const char *name;
};

/* See exec_stream.h. `command` is strings, which audit logs show; secrets belong in `input`. */
struct exec_stream *container_open(struct arena *arena, const struct container *container,
                                   json_object *command, const char *input);

/* The whole output, at most 64 MiB, of a command that exits with 0. `input` may be NULL. */
const char *container_run(struct arena *arena, const struct container *container,
                          json_object *command, const char *input);

/* What every stream does meanwhile: it minds Ctrl-C, and beats the session's pulse. */
bool container_pulse(void *session, struct error *error);
