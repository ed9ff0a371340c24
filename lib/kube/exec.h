/* pods/exec: a command in a container, with its output and exit code. */
#pragma once

#include "lib/base/buffer.h"
#include "lib/kube/websocket.h"

struct exec_request {
    const char *namespace, *pod, *container;
    json_object *command; /* strings; they are in the URL, and so in audit logs */
    const char *input;    /* for secrets; an old server never signals its end */
    double timeout;       /* for our wait alone: the command goes on without us */
};

/*
 * Each stream keeps its first 4 MiB. The rest is read and dropped, because a command whose output
 * nobody reads would hang in the pod.
 */
struct exec_result {
    struct buffer *output, *errors, *status;
    int exit_code;
    bool output_cut, errors_cut;
};

/* Any exit code is a success. After a failure, nobody knows whether the command ran. */
bool exec_run(struct arena *arena, struct kube *kube, const struct exec_request *request,
              struct exec_result *result_r, struct error *error);

/* The stream protocol by itself, which exec_stream.h and exec_reply.h share. */
enum exec_channel { EXEC_INPUT, EXEC_OUTPUT, EXEC_ERRORS, EXEC_STATUS, EXEC_CLOSE = 255 };

struct websocket *exec_connect(struct arena *arena, struct kube *kube,
                               const struct exec_request *request, struct error *error);
bool exec_queue_input(struct websocket *socket, const char *input, size_t left,
                      struct error *error);
bool exec_can_end_input(const struct websocket *socket);
bool exec_queue_end_of_input(struct websocket *socket, struct error *error);
struct exec_result exec_result_new(struct arena *arena);
void exec_result_add(struct exec_result *result, enum exec_channel channel, const void *bytes,
                     size_t length);
bool exec_receive(void *result, const unsigned char *message, size_t length, struct error *error);
bool exec_conclude(struct exec_result *result, struct error *error);
