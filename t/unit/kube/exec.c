/* The channel protocol of pods/exec. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/kube/exec_reply.h"

#define EXITED(code) \
    "{status: Failure, details: {causes: [{reason: ExitCode, message: '" code "'}]}}"

static bool receive(struct exec_result *result, const char *message, struct error *error)
{
    return exec_receive(result, (const unsigned char *)message, strlen(message), error);
}

TEST(the_first_byte_picks_the_stream)
{
    static const char *const messages[] = {
        "\1", "", "\1one ", "\2oops", "\3{\"status\":", "\377\1", "\1two", "\3\"Success\"}"};
    struct exec_result result = exec_result_new(arena);

    array_each (message, messages)
        expect(receive(&result, *message, error));
    expect(exec_conclude(&result, error));
    expect_text(buffer_text(result.output), "one two");
    expect_text(buffer_text(result.errors), "oops");
}

TEST(only_a_status_gives_an_exit_code)
{
    static const struct {
        const char *status;
        int code; /* -1 for a failure */
    } rows[] = {{"{status: Success}", 0}, {EXITED("1"), 1},
                {EXITED("137"), 137},     {EXITED("0"), -1},
                {EXITED("x"), -1},        {"{status: Failure, message: no such container}", -1}};
    struct exec_result result = exec_result_new(arena);

    expect(!exec_conclude(&result, error));
    expect_mention(error->text, "outcome is unknown");
    array_each (row, rows) {
        about(row->status);
        result = exec_result_new(arena);
        expect(receive(&result, text_format(arena, "\3%s", json_print(arena, tree(row->status))),
                       error));
        expect_number(exec_conclude(&result, error) ? result.exit_code : -1, row->code);
    }
}

TEST(a_stream_keeps_4_mib_and_reads_on)
{
    struct exec_result result = exec_result_new(arena);
    size_t length = 1 + (4 << 20);

    expect(exec_receive(&result, memset(arena_alloc(arena, length), 1, length), length, error));
    expect(!result.output_cut);
    expect(receive(&result, "\1x", error));
    expect(result.output_cut && !result.errors_cut);
    expect_number((long)result.output->length, 4 << 20);
}

/* Sends a stream in pieces of that size. */
static bool trickle(struct exec_reply *reply, char channel, const char *text, size_t size,
                    struct error *error)
{
    SCOPED_ARENA(arena);

    for (size_t done = 0; done < strlen(text); done += size) {
        const char *message = text_format(arena, "%c%.*s", channel, (int)size, text + done);
        if (!exec_reply_receive(reply, (const unsigned char *)message, strlen(message), error))
            return false;
    }
    return true;
}

TEST(a_reply_ends_at_its_last_lines_however_they_are_cut)
{
    const char *output = "a line that is longer than all that is ever held back, and then THE-EN";

    for (size_t size = 1; size < 100; size++) {
        struct exec_result result = exec_result_new(arena);
        struct exec_reply reply = exec_reply_new(arena, "THE-END", &result);

        expect(trickle(&reply, EXEC_OUTPUT, text_format(arena, "%sTHE-END 137\nlate", output), size,
                       error));
        expect(!exec_reply_is_whole(&reply));
        expect(trickle(&reply, EXEC_ERRORS, "oops\nTHE-END 137\n", size, error));
        expect(exec_reply_is_whole(&reply) && result.exit_code == 137);
        expect_text(buffer_text(result.output), output);
        expect_text(buffer_text(result.errors), "oops\n");
    }
}

TEST(a_reply_that_is_cut_off_keeps_what_has_come_and_a_bad_one_fails)
{
    struct exec_result result = exec_result_new(arena);
    struct exec_reply reply = exec_reply_new(arena, "THE-END", &result);

    expect(trickle(&reply, EXEC_OUTPUT, "half", 3, error));
    exec_reply_flush(&reply);
    expect_text(buffer_text(result.output), "half");
    expect(!trickle(&reply, EXEC_OUTPUT, "THE-END 256\n", 20, error));
}
