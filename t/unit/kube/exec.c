/* The channel protocol of pods/exec. */
#include "t/unit/harness.h"

#include <string.h>

#include "lib/kube/exec.h"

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
