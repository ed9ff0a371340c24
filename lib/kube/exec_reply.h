/*
 * One reply from a command that answers many requests in one exec. The command ends the reply, on
 * standard output and on standard error, with a line "END EXIT_CODE".
 */
#pragma once

#include "lib/kube/exec.h"

struct exec_reply {
    const char *end; /* of up to 32 bytes that no output would hold */
    struct exec_result *result;

    struct exec_reply_stream {
        struct buffer *held_back; /* it may be the start of the last line */
        bool has_ended;
    } output, errors;
};

/* Fills `result` with what comes before those lines, and with the exit code. */
struct exec_reply exec_reply_new(struct arena *arena, const char *end, struct exec_result *result);
bool exec_reply_receive(void *reply, const unsigned char *message, size_t length,
                        struct error *error);
bool exec_reply_is_whole(const struct exec_reply *reply);

/* For a reply that will never be whole: gives `result` the rest of what has arrived. */
void exec_reply_flush(struct exec_reply *reply);
